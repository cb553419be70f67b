//! What the oracle runs on. Nothing recurses, so every variable has cells of its own.

use std::rc::Rc;

/// Why something did not run to its end.
pub enum Exit {
    Break,
    Continue,
    Return(Vec<i64>),
    /// GLSL does not say what happens next.
    Undefined,
}

pub type Outcome<T> = Result<T, Exit>;
pub type Run<T> = Rc<dyn Fn(&mut Machine) -> Outcome<T>>;

pub fn defined_if(condition: bool) -> Outcome<()> {
    condition.then_some(()).ok_or(Exit::Undefined)
}

pub struct Machine {
    /// One for each scalar.
    pub cells: Vec<Option<i64>>,
    pub seen: Vec<i32>,
}

impl Machine {
    pub fn new(cells: usize) -> Self {
        Self { cells: vec![None; cells], seen: Vec::new() }
    }

    pub fn read(&self, cells: &[usize]) -> Outcome<Vec<i64>> {
        cells.iter().map(|&cell| self.cells[cell].ok_or(Exit::Undefined)).collect()
    }

    pub fn write(&mut self, cells: &[usize], value: &[i64]) {
        assert_eq!(cells.len(), value.len());
        cells.iter().zip(value).for_each(|(&cell, &scalar)| self.cells[cell] = Some(scalar));
    }

    /// Runs something where GLSL does not say whether some cells are read before it or after.
    pub fn sparing<T>(&mut self, cells: &[usize], run: &Run<T>) -> Outcome<T> {
        let before = Vec::from_iter(cells.iter().map(|&cell| self.cells[cell]));
        let value = run(self)?;
        defined_if(cells.iter().map(|&cell| self.cells[cell]).eq(before)).map(|()| value)
    }
}
