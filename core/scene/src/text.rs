//! Text from a file, made fit for a message: of a bounded length, and with nothing in it that a
//! terminal would obey.

use std::fmt::Display;

/// Enough to recognise a name by, or a path by its two ends.
const MAX_NAME_CHARS: usize = 120;
/// Room for a sentence with a few names or paths in it.
const MAX_MESSAGE_CHARS: usize = 2000;

/// `name` in quotes, with its middle left out if it is long.
pub fn quoted(name: &str) -> String {
    format!("{:?}", shortened(name, MAX_NAME_CHARS))
}

/// `name` with no quotes, and otherwise as [`quoted`] gives it.
pub fn bare(name: &str) -> String {
    escaped(&shortened(name, MAX_NAME_CHARS))
}

/// A whole message as one line. Its end usually has the cause, so it is the middle that goes.
pub fn line(message: impl Display) -> String {
    escaped(&shortened(&message.to_string(), MAX_MESSAGE_CHARS))
}

fn shortened(text: &str, max_chars: usize) -> String {
    let starts = || text.char_indices().map(|(start, _)| start);
    match (starts().nth(max_chars / 2), starts().nth_back(max_chars / 2 - 1)) {
        (Some(head), Some(tail)) if head < tail => format!("{}…{}", &text[..head], &text[tail..]),
        _ => text.into(),
    }
}

fn escaped(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        let reorders = matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if letter.is_control() || reorders {
            shown.extend(letter.escape_default());
        } else {
            shown.push(letter);
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_spelled_out_and_other_scripts_are_kept() {
        assert_eq!(line("é\u{1b}[2J\n\u{9b}\u{202e}門"), r"é\u{1b}[2J\n\u{9b}\u{202e}門");
    }

    #[test]
    fn a_long_name_keeps_its_two_ends() {
        assert_eq!(bare(&"é".repeat(120)), "é".repeat(120));
        let name = format!("a{}z", "é".repeat(1000));
        assert_eq!(quoted(&name), format!("\"a{0}…{0}z\"", "é".repeat(59)));
    }
}
