//! From a typed result to its tree, through serde.

use serde::Serialize;
use serde::de::value::Error;
use serde::ser::{self, Error as _, Impossible};

use super::path::Step;
use super::real::{Real, Unit};
use super::tree::{Numbers, Value};

impl Numbers {
    /// The tree of a struct's fields, in their order. A field that is `None` is left out.
    ///
    /// # Panics
    /// If the type holds anything but counts, text, [`Real`]s, lists and records. A bare `f64` would
    /// have no noise, and a snapshot could not tell how many of its digits to keep.
    pub fn of(result: &impl Serialize) -> Self {
        match result.serialize(Deriver).expect("a result holds only what a tree can") {
            Part::Value(Value::Record(numbers)) => numbers,
            _ => panic!("a result is a record"),
        }
    }
}

/// What one field turns into.
enum Part {
    Absent,
    Value(Value),
    /// A number and its standard error.
    Estimate(Value, Value),
    /// The pieces of a [`Real`].
    Float(f64),
    Unit(Unit),
}

struct Deriver;

/// Methods for the kinds of value that no result holds.
macro_rules! refuse {
    ($($method:ident($($argument:ty),*) -> $output:ty;)*) => {$(
        fn $method(self, $(_: $argument),*) -> Result<$output, Error> {
            Err(Error::custom(stringify!($method)))
        }
    )*};
}

impl ser::Serializer for Deriver {
    type Ok = Part;
    type Error = Error;
    type SerializeSeq = Parts;
    type SerializeMap = Parts;
    type SerializeStruct = Parts;
    type SerializeTuple = Impossible<Part, Error>;
    type SerializeTupleStruct = Impossible<Part, Error>;
    type SerializeTupleVariant = Impossible<Part, Error>;
    type SerializeStructVariant = Impossible<Part, Error>;

    fn serialize_u64(self, count: u64) -> Result<Part, Error> {
        Ok(Part::Value(Value::Count(count)))
    }

    fn serialize_f64(self, value: f64) -> Result<Part, Error> {
        Ok(Part::Float(value))
    }

    fn serialize_str(self, label: &str) -> Result<Part, Error> {
        Ok(Part::Value(Value::Label(label.to_owned())))
    }

    fn serialize_none(self) -> Result<Part, Error> {
        Ok(Part::Absent)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Part, Error> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<Part, Error> {
        Ok(Part::Value(Value::Undefined))
    }

    fn serialize_unit_variant(
        self,
        name: &'static str,
        index: u32,
        label: &'static str,
    ) -> Result<Part, Error> {
        match name {
            "Unit" => {
                serde::Deserialize::deserialize(serde::de::value::U32Deserializer::new(index))
                    .map(Part::Unit)
            }
            _ => self.serialize_str(label),
        }
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        value: &T,
    ) -> Result<Part, Error> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        _: &'static str,
        value: &T,
    ) -> Result<Part, Error> {
        value.serialize(self)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Parts, Error> {
        Ok(Parts::default())
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Parts, Error> {
        Ok(Parts::default())
    }

    fn serialize_struct(self, of: &'static str, _: usize) -> Result<Parts, Error> {
        Ok(Parts { of, ..Parts::default() })
    }

    refuse! {
        serialize_bool(bool) -> Part;
        serialize_i8(i8) -> Part;
        serialize_i16(i16) -> Part;
        serialize_i32(i32) -> Part;
        serialize_i64(i64) -> Part;
        serialize_u8(u8) -> Part;
        serialize_u16(u16) -> Part;
        serialize_u32(u32) -> Part;
        serialize_f32(f32) -> Part;
        serialize_char(char) -> Part;
        serialize_bytes(&[u8]) -> Part;
        serialize_unit_struct(&'static str) -> Part;
        serialize_tuple(usize) -> Self::SerializeTuple;
        serialize_tuple_struct(&'static str, usize) -> Self::SerializeTupleStruct;
        serialize_tuple_variant(&'static str, u32, &'static str, usize) -> Self::SerializeTupleVariant;
        serialize_struct_variant(&'static str, u32, &'static str, usize) -> Self::SerializeStructVariant;
    }
}

/// The items of a list, or the fields of a record.
#[derive(Default)]
struct Parts {
    /// The name of a struct.
    of: &'static str,
    names: Vec<String>,
    parts: Vec<Part>,
}

impl Parts {
    fn push<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        value.serialize(Deriver).map(|part| self.parts.push(part))
    }

    fn record(self) -> Result<Part, Error> {
        let mut fields = Vec::with_capacity(self.parts.len());
        for (name, part) in self.names.into_iter().zip(self.parts) {
            match part {
                Part::Absent => {}
                Part::Estimate(value, error) => {
                    let beside = Step::standard_error_of(&name);
                    fields.extend([(name, value), (beside, error)]);
                }
                part => fields.push((name, part.value()?)),
            }
        }
        Ok(Part::Value(Value::Record(Numbers(fields))))
    }
}

impl Part {
    fn value(self) -> Result<Value, Error> {
        if let Self::Value(value) = self { Ok(value) } else { Err(Error::custom("not a value")) }
    }
}

impl ser::SerializeSeq for Parts {
    type Ok = Part;
    type Error = Error;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Error> {
        self.push(item)
    }

    fn end(self) -> Result<Part, Error> {
        let items = self.parts.into_iter().map(Part::value).collect::<Result<_, _>>()?;
        Ok(Part::Value(Value::List(items)))
    }
}

impl ser::SerializeMap for Parts {
    type Ok = Part;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        let Value::Label(name) = key.serialize(Deriver)?.value()? else {
            return Err(Error::custom("not a name"));
        };
        self.names.push(name);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        self.push(value)
    }

    fn end(self) -> Result<Part, Error> {
        self.record()
    }
}

impl ser::SerializeStruct for Parts {
    type Ok = Part;
    type Error = Error;

    fn serialize_field<T: Serialize + ?Sized>(
        &mut self,
        name: &'static str,
        value: &T,
    ) -> Result<(), Error> {
        self.names.push(name.to_owned());
        self.push(value)
    }

    fn end(self) -> Result<Part, Error> {
        match (self.of, &self.parts[..]) {
            ("Real", &[Part::Float(value), Part::Float(noise), Part::Unit(unit)]) => {
                Ok(Part::Value(Real { value, noise, unit }.into()))
            }
            ("Estimate", [Part::Value(value), Part::Value(error)]) => {
                Ok(Part::Estimate(value.clone(), error.clone()))
            }
            _ => self.record(),
        }
    }
}
