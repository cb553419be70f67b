//! A switch is a block of ifs, one for each run of labels, as in SPIR-V and GLSL.
//!
//! A case that reaches its end sets a flag, which lets control into all that follow until one breaks.
//! So whoever comes to a case has either set the flag or matched no label before it, and the default
//! need only test the labels after it. If there are none, it has no if.

use super::{Construct, Exits, Flow};
use crate::error::{Result, malformed};
use crate::ir::{Builder, Comparison, Type, Value, Variable};

/// What an instruction is to a switch that looks ahead.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Switch,
    Case(u32),
    Default,
    EndSwitch,
    Other,
}

#[derive(Clone, Copy)]
pub(super) struct Switch {
    selector: Value,
    has_fallen: Variable,
    /// Whether the open case has an if.
    has_if: bool,
    has_default: bool,
    /// How many of the open case's labels the reader has yet to pass.
    labels_ahead: u32,
}

impl Switch {
    fn end_case(self, b: &mut Builder) -> Result<()> {
        if !self.has_if {
            return Ok(());
        }
        let yes = b.bool(true)?;
        b.write(self.has_fallen, yes)?;
        b.end()
    }

    /// Adds a label to those that have been tested.
    fn or_matches(self, b: &mut Builder, any: Option<Value>, label: u32) -> Result<Option<Value>> {
        let label = b.u32(label)?;
        let equal = b.ucmp(Comparison::Eq, self.selector, label)?;
        Ok(Some(any.map_or(Ok(equal), |any| b.or(any, equal))?))
    }
}

impl Flow<'_> {
    /// The selector is a word, and `next` is the instruction after the switch's own.
    pub fn begin_switch(&mut self, b: &mut Builder, selector: Value, next: Mark) -> Result<()> {
        if matches!(next, Mark::Switch | Mark::Other) {
            return Err(malformed!("a switch must start with a label"));
        }
        let (breaks, has_fallen) = (Some(b.begin_block()?), b.variable(Type::Bool)?);
        let switch =
            Switch { selector, has_fallen, has_if: false, has_default: false, labels_ahead: 0 };
        self.open(Construct::Switch(switch), Exits { breaks, ..self.exits() })
    }

    /// Takes a case or a default. `marks` has the instructions from this label on, each with what
    /// [`step`](Self::step) would count for it. It is read no further than the switch's end.
    pub fn label(
        &mut self,
        b: &mut Builder,
        marks: &mut dyn Iterator<Item = Result<(Mark, u32)>>,
    ) -> Result<()> {
        let Some(Construct::Switch(mut switch)) = self.innermost() else {
            return Err(malformed!("a label must stand directly in a switch"));
        };
        if switch.labels_ahead == 0 {
            switch.end_case(b)?;
            self.begin_case(b, &mut switch, marks)?;
        }
        switch.labels_ahead = switch.labels_ahead.saturating_sub(1);
        if let Some(frame) = self.frames.last_mut() {
            frame.construct = Construct::Switch(switch);
        }
        Ok(())
    }

    /// Takes all the labels that stand together.
    fn begin_case(
        &mut self,
        b: &mut Builder,
        switch: &mut Switch,
        marks: &mut dyn Iterator<Item = Result<(Mark, u32)>>,
    ) -> Result<()> {
        let mut next = || {
            let (mark, steps) = marks.next().ok_or(malformed!("a switch has no end"))??;
            self.spend(steps).map(|()| mark)
        };
        let (mut chosen, mut is_default) = (None, false);
        let mut mark = next()?;
        while let Mark::Case(_) | Mark::Default = mark {
            match mark {
                Mark::Case(label) => chosen = switch.or_matches(b, chosen, label)?,
                _ if switch.has_default => return Err(malformed!("a switch has two defaults")),
                _ => (is_default, switch.has_default) = (true, true),
            }
            switch.labels_ahead += 1;
            mark = next()?;
        }
        if is_default {
            let (mut later, mut depth) = (None, 0u32);
            while (mark, depth) != (Mark::EndSwitch, 0) {
                match mark {
                    Mark::Switch => depth += 1,
                    Mark::EndSwitch => depth -= 1,
                    Mark::Case(label) if depth == 0 => {
                        later = switch.or_matches(b, later, label)?
                    }
                    _ => {}
                }
                mark = next()?;
            }
            chosen = later.map(|later| b.not(later)).transpose()?;
        }
        switch.has_if = chosen.is_some();
        let Some(chosen) = chosen else { return Ok(()) };
        let has_fallen = b.read(switch.has_fallen)?;
        let enters = b.or(chosen, has_fallen)?;
        b.begin_if(enters)
    }

    pub fn end_switch(&mut self, b: &mut Builder) -> Result<()> {
        if let Some(Construct::Switch(switch)) = self.innermost() {
            switch.end_case(b)?;
        }
        self.close(b, |construct| matches!(construct, Construct::Switch(_)))
    }
}
