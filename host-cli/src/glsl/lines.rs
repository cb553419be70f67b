//! Cuts a text into lines as the preprocessor sees them.

/// Comments and backslashes may spread it over several lines of the text.
pub struct Line<'t> {
    pub text: &'t str,
    /// Without its comments and splices.
    bare: String,
}

impl Line<'_> {
    pub fn is_blank(&self) -> bool {
        self.bare.trim().is_empty()
    }

    /// How many lines of the text it takes.
    pub fn height(&self) -> usize {
        self.text.lines().count()
    }

    /// A directive's name, and the rest.
    pub fn directive(&self) -> Option<(&str, &str)> {
        Some(split_name(self.bare.trim().strip_prefix('#')?))
    }

    pub fn is_pragma_once(&self) -> bool {
        self.directive() == Some(("pragma", "once"))
    }

    /// The path, and whether it is in quotes.
    pub fn include(&self) -> Option<(&str, bool)> {
        let ("include", rest) = self.directive()? else { return None };
        let between = |open, close| rest.strip_prefix(open)?.strip_suffix(close);
        between('"', '"').map(|path| (path, true)).or(between('<', '>').map(|path| (path, false)))
    }

    /// The macro of `#ifndef NAME` or `#if !defined(NAME)`.
    pub fn wants_undefined(&self) -> Option<&str> {
        let operand = match self.directive()? {
            ("ifndef", rest) => rest,
            ("if", rest) => {
                let ("defined", rest) = split_name(rest.strip_prefix('!')?) else { return None };
                rest.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or(rest)
            }
            _ => return None,
        };
        let (name, rest) = split_name(operand);
        rest.is_empty().then_some(name)
    }

    /// The expressions of a `#line`: for the line, and for the file if it is given a number.
    pub fn renumbering(&self) -> Option<(&str, Option<&str>)> {
        let ("line", rest) = self.directive()? else { return None };
        let numbers = rest.split('"').next()?.trim_end();
        // The second starts where one operand follows another.
        let mut blanks = numbers.match_indices([' ', '\t']).map(|(at, _)| numbers.split_at(at));
        let both = blanks.find(|(line, file)| {
            line.ends_with(|c| is_in_name(c) || c == ')')
                && file.trim_start().starts_with(is_in_name)
        });
        Some(both.map_or((numbers, None), |(line, file)| (line, Some(file.trim_start()))))
    }
}

fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

/// The name that a text starts with, and the rest.
pub fn split_name(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    let (name, rest) = text.split_at(text.find(|c| !is_in_name(c)).unwrap_or(text.len()));
    (name, rest.trim_start())
}

pub fn lines(mut rest: &str) -> impl Iterator<Item = Line<'_>> {
    std::iter::from_fn(move || {
        let (start, mut bare) = (rest, String::new());
        // What ends the comment or the path that is open.
        let mut closer = "";
        while let Some(next) = rest.chars().next() {
            let mut eat = |text: &str| rest.strip_prefix(text).map(|after| rest = after).is_some();
            match closer {
                _ if eat("\\\n") => {}
                "*/" if eat(closer) => closer = "",
                _ if closer != "*/" && eat("\n") => break,
                "" if eat("/*") => (closer, bare) = ("*/", bare + " "),
                "" if eat("//") => closer = "\n",
                _ => {
                    rest = &rest[next.len_utf8()..];
                    let is_code = !matches!(closer, "*/" | "\n");
                    closer = match (closer, next) {
                        ("", '"') => "\"",
                        ("", '<') if bare.trim_end().ends_with("include") => ">",
                        ("\"", '"') | (">", '>') => "",
                        _ => closer,
                    };
                    bare.extend(is_code.then_some(next));
                }
            }
        }
        (!start.is_empty()).then(|| Line { text: &start[..start.len() - rest.len()], bare })
    })
}
