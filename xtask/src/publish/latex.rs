//! The study's numbers for a LaTeX paper: `\result{sweep.selected.lambda}`.

use super::Records;
use crate::names;
use crate::snapshot::Cell;
use crate::study::Study;

/// Defines `\result`, or stops if the paper has a macro of that name. A second study's file finds
/// the first one's macro, which is the same. `\newresult` lasts only to the end of its group.
const PREAMBLE: &str = r"% Written by ridgebook. Use \result{STAGE.NAME}; a stale or unknown name stops the build.
\def\ridgebookresult#1{\ifcsname ridgebook:\detokenize{#1}\endcsname
  \csname ridgebook:\detokenize{#1}\endcsname
  \else\PackageError{ridgebook}{No result `\detokenize{#1}'}{Run ridgebook reproduce.}\fi}
\providecommand{\ridgebookmacro}{result}
\expandafter\ifx\csname\ridgebookmacro\endcsname\relax
  \expandafter\let\csname\ridgebookmacro\endcsname\ridgebookresult\fi
\expandafter\ifx\csname\ridgebookmacro\endcsname\ridgebookresult\else
  \PackageError{ridgebook}{The paper has its own \expandafter\string\csname\ridgebookmacro\endcsname.
    Name another before the input, as in \string\newcommand{\string\ridgebookmacro}{study}}{}\fi
\begingroup
\def\newresult#1#2{\expandafter\gdef\csname ridgebook:\detokenize{#1}\endcsname{#2}}
";

pub fn macros(study: &Study, records: &Records) -> String {
    let mut text = PREAMBLE.to_owned();
    for (stage, record) in study.config.stage_names().zip(records) {
        for (name, cell) in record.iter().flat_map(|record| record.snapshot().listing.entries()) {
            text += &format!(
                "\\newresult{{{}}}{{{}}}\n",
                key(&names::join(stage, &name)),
                typeset(&cell)
            );
        }
    }
    text + "\\endgroup\n"
}

/// A name without its quotes, and with what TeX would act on as `+` and a code in hexadecimal.
fn key(name: &str) -> String {
    let spell = |c: char| match c {
        '\\' | '{' | '}' | '%' | '#' | '^' | '+' => format!("+{:02X}", u32::from(c)),
        _ => c.to_string(),
    };
    name.chars().filter(|&c| c != '"').map(spell).collect()
}

fn typeset(cell: &Cell) -> String {
    let escape = |c: char| match c {
        '\\' => r"\textbackslash{}".to_owned(),
        '^' => r"\textasciicircum{}".to_owned(),
        '~' => r"\textasciitilde{}".to_owned(),
        '<' | '>' | '|' => format!(r"\ensuremath{{{c}}}"),
        '{' | '}' | '%' | '#' | '&' | '$' | '_' => format!(r"\{c}"),
        _ if c.is_control() => " ".to_owned(),
        _ => c.to_string(),
    };
    match cell {
        Cell::Label(label) => label.chars().map(escape).collect(),
        Cell::Undefined => cell.to_string(),
        number => match number.to_string().split_once('e') {
            Some((digits, exponent)) => format!(r"\ensuremath{{{digits}\times10^{{{exponent}}}}}"),
            None => format!(r"\ensuremath{{{number}}}"),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_from_the_data_stays_text() {
        assert_eq!(key(r#"s.sigma."50% {a}""#), "s.sigma.50+25 +7Ba+7D");
        assert_eq!(
            typeset(&Cell::Label(r"\input{a_b}".to_owned())),
            r"\textbackslash{}input\{a\_b\}"
        );
        assert_eq!(typeset(&"-2.5e-7".parse().unwrap()), r"\ensuremath{-2.5\times10^{-7}}");
    }
}
