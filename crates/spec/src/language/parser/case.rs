//! Parses `case`: a line of the input whose first token, the *tag*, picks one of several *forms*.
//! Under `case op:`, each indented line such as `add x` is a form, and `add` is its *label*.

use super::Parser;
use super::layout::NameSite;
use super::lexer::Line;
use crate::language::error::{Parsed, SpecError};
use crate::language::expr::{Cmp, Expr};
use crate::language::model::{Block, CaseLine, Form, Guard, Origin, ScopeId, VarId, VarKind};
use crate::language::number;
use crate::language::pattern::Pattern;

/// A `Guard` has one bit of a `u64` for each form.
const MAX_FORMS: usize = 64;

impl<'t> Parser<'t> {
    pub fn case(&mut self, body: &'t [Line], scope: ScopeId) -> Parsed<Block> {
        let (name, span) = self.name()?;
        self.expect(":")?;
        if self.peek().is_some() || body.is_empty() || body.len() > MAX_FORMS {
            return Err(self.expected(&format!(
                "1 to {MAX_FORMS} indented lines, one for each form"
            )));
        }
        let tag = self.declare((name, span.clone()), NameSite::plain(scope))?;
        let case = self.model.cases.len();
        let mut forms: Vec<Form> = Vec::new();
        for line in body {
            self.start_line(line);
            let label = self.label()?;
            if forms.iter().any(|form| form.label == label) {
                return Err(SpecError::new(
                    line.tokens[0].span.clone(),
                    "two forms start alike",
                ));
            }
            let guard = Some(Guard {
                case,
                forms: 1 << forms.len(),
            });
            let number = number::parse(&label, 0).ok().map(|(number, _)| number);
            forms.push(Form {
                label,
                number,
                items: self.items(NameSite { scope, guard })?,
            });
        }
        let test = self.tag_test(tag, &mut forms);
        let labels: Vec<_> = forms
            .iter()
            .map(|form| String::from_utf8_lossy(&form.label))
            .collect();
        // Messages quote a rule's source. Nobody wrote this rule, so append a text for it.
        let start = self.model.source.len();
        self.model.source += &format!("{name} in {}", labels.join(" | "));
        self.add_rule(test, &(start..self.model.source.len()), Origin::Implied)?;
        self.model.cases.push(CaseLine { tag, forms });
        Ok(Block::Case(case))
    }

    /// Parses the label that a form starts with: a number, a quoted word or a bare word.
    fn label(&mut self) -> Parsed<Vec<u8>> {
        let span = self.here();
        let label = self.literal().unwrap_or_else(|| {
            self.at += 1;
            self.model.text(&span).into()
        });
        if label.is_empty() || label.iter().any(u8::is_ascii_whitespace) {
            return Err(SpecError::new(
                span,
                "a form starts with one number or word",
            ));
        }
        Ok(label)
    }

    /// Decides whether the tag is a number or a word. Returns the test that it equals some label.
    fn tag_test(&mut self, tag: VarId, forms: &mut [Form]) -> Expr {
        let numbers: Option<Vec<i128>> = forms.iter().map(|form| form.number).collect();
        if let (Some(numbers), true) = (numbers, self.model.is_integer(tag)) {
            let is_tag = |number| Expr::compare(Expr::Var(tag), Cmp::Eq, Expr::Const(number));
            return Expr::Any(numbers.into_iter().map(is_tag).collect());
        }
        self.model.vars[tag].kind = VarKind::Text;
        forms.iter_mut().for_each(|form| form.number = None);
        let labels = forms.iter().map(|form| form.label.as_slice());
        self.add_pattern(tag, Pattern::words(labels))
    }
}
