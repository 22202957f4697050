//! Reads Claykiln's own JSON formats as other programs write them: with a byte-order mark, with a
//! key twice (the last counts), or with `64.0` for an integer.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::text;

/// Why text is not the JSON that was expected.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct JsonError(String);

/// A parsed file, which can be read as several types: first for its version, and then whole.
pub struct Document(Value);

impl Document {
    /// Checks the syntax alone.
    pub fn parse(bytes: &[u8]) -> Result<Self, JsonError> {
        let parsed = serde_json::from_slice(without_byte_order_mark(bytes));
        let mut value = parsed.map_err(|error| JsonError(text::line(error)))?;
        make_whole_numbers_integers(&mut value);
        Ok(Self(value))
    }

    /// An error names the key at fault.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, JsonError> {
        serde_path_to_error::deserialize(&self.0).map_err(|error| JsonError(text::line(error)))
    }
}

#[doc(hidden)]
pub fn without_byte_order_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}

/// serde reads an integer as a real number, but not the reverse.
fn make_whole_numbers_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_whole_numbers_integers),
        Value::Object(entries) => entries.values_mut().for_each(make_whole_numbers_integers),
        Value::Number(number) if number.is_f64() => {
            let is_whole = |real: &f64| (*real as u32 as f64).to_bits() == real.to_bits();
            if let Some(whole) = number.as_f64().filter(is_whole) {
                *number = (whole as u32).into();
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_number_serves_as_an_integer_and_a_fraction_does_not() {
        let read = |text: &str| Document::parse(text.as_bytes())?.read::<(u32, f64)>();
        assert_eq!(read("\u{feff}[6.4e1, 2.0]").unwrap(), (64, 2.0));
        assert!(read("[64.5, 2]").unwrap_err().to_string().starts_with("[0]: invalid type"));
    }
}
