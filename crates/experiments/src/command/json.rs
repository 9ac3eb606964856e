//! A command's JSON file as a tree of numbers.

use serde_json::Value as Json;

use crate::numbers::{Numbers, Real, Value};

/// The most characters in a name, which has to fit a line of a snapshot.
const NAME_LENGTH: usize = 200;

/// A whole number from 0 up is a count, which must repeat exactly. An error says what to change.
pub fn read_numbers(json: &[u8]) -> Result<Numbers, String> {
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    let tree = serde_json::from_slice(json).map_err(|error| {
        format!("it is not JSON: {error}. JSON has no NaN or Infinity; write null for those")
    })?;
    match value(tree)? {
        Value::Record(numbers) => Ok(numbers),
        _ => Err(r#"its numbers have no names; write an object such as {"rows": 120}"#.to_owned()),
    }
}

fn value(json: Json) -> Result<Value, String> {
    let field = |(name, inner): (String, Json)| match name.char_indices().nth(NAME_LENGTH) {
        Some((cut, _)) => Err(format!(
            "the name {:?}… has over {NAME_LENGTH} characters; shorten it",
            &name[..cut]
        )),
        None => Ok((name, value(inner)?)),
    };
    Ok(match json {
        Json::Null => Value::Undefined,
        Json::Bool(flag) => Value::Label(flag.to_string()),
        Json::String(text) => Value::Label(text),
        Json::Number(number) => match (number.as_u64(), number.as_f64()) {
            (Some(count), _) => Value::Count(count),
            (None, real) => real.map_or(Value::Undefined, |real| Real::exact(real).into()),
        },
        Json::Array(items) => Value::List(items.into_iter().map(value).collect::<Result<_, _>>()?),
        Json::Object(fields) => {
            Value::Record(Numbers(fields.into_iter().map(field).collect::<Result<_, _>>()?))
        }
    })
}
