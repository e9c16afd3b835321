//! Serde types for the values of `judge.toml` that may have several shapes, such as a string or a
//! list. Serde's own untagged enums would lose the positions that errors point at.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, Deserializer, IntoDeserializer, Visitor};

/// A value with its position in the file, so that an error can point at it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(transparent)]
pub struct At<T>(toml::Spanned<T>);

impl<T> At<T> {
    pub fn span(&self) -> Range<usize> {
        self.0.span()
    }
}

impl<T> std::ops::Deref for At<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.get_ref()
    }
}

impl<T: JsonSchema> JsonSchema for At<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}

/// A single value, or a list of them.
#[derive(Debug, Clone, JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
pub enum OneOrMany<T> {
    One(T),
    Many(Vec<T>),
}

impl<T> OneOrMany<T> {
    pub fn all(&self) -> &[T] {
        match self {
            Self::One(one) => std::slice::from_ref(one),
            Self::Many(many) => many,
        }
    }
}

/// A short form, or a table that says more.
#[derive(Debug, Clone, JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
pub enum OrTable<S, T> {
    Short(S),
    Table(T),
}

/// A number with a unit, such as "2s", or a bare number.
#[derive(Debug, Clone, JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
pub enum Quantity {
    Text(String),
    Number(f64),
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => text.fmt(f),
            Self::Number(number) => number.fmt(f),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum ValueKind {
    Number,
    /// A string or a boolean.
    Other,
    List,
    Table,
}

/// A type that picks its variant by the shape of the value.
trait Shaped<'de>: Sized {
    fn from_shape<D: Deserializer<'de>>(kind: ValueKind, value: D) -> Result<Self, D::Error>;
}

impl<'de, T: Deserialize<'de>> Shaped<'de> for OneOrMany<T> {
    fn from_shape<D: Deserializer<'de>>(kind: ValueKind, value: D) -> Result<Self, D::Error> {
        match kind {
            ValueKind::List => Vec::deserialize(value).map(Self::Many),
            _ => T::deserialize(value).map(Self::One),
        }
    }
}

impl<'de, S: Deserialize<'de>, T: Deserialize<'de>> Shaped<'de> for OrTable<S, T> {
    fn from_shape<D: Deserializer<'de>>(kind: ValueKind, value: D) -> Result<Self, D::Error> {
        match kind {
            ValueKind::Table => T::deserialize(value).map(Self::Table),
            _ => S::deserialize(value).map(Self::Short),
        }
    }
}

impl<'de> Shaped<'de> for Quantity {
    fn from_shape<D: Deserializer<'de>>(kind: ValueKind, value: D) -> Result<Self, D::Error> {
        match kind {
            ValueKind::Number => f64::deserialize(value).map(Self::Number),
            _ => String::deserialize(value).map(Self::Text),
        }
    }
}

/// The serde visitor that tells a [`Shaped`] type which kind of value the file has.
struct ByShape<T>(PhantomData<T>);

impl<'de, T: Shaped<'de>> Visitor<'de> for ByShape<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string, a number, a list or a table")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        T::from_shape(ValueKind::Other, text.into_deserializer())
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<T, E> {
        T::from_shape(ValueKind::Number, number.into_deserializer())
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<T, E> {
        T::from_shape(ValueKind::Number, number.into_deserializer())
    }

    fn visit_bool<E: de::Error>(self, truth: bool) -> Result<T, E> {
        T::from_shape(ValueKind::Other, truth.into_deserializer())
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, list: A) -> Result<T, A::Error> {
        T::from_shape(ValueKind::List, SeqAccessDeserializer::new(list))
    }

    fn visit_map<A: de::MapAccess<'de>>(self, table: A) -> Result<T, A::Error> {
        T::from_shape(ValueKind::Table, MapAccessDeserializer::new(table))
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for OneOrMany<T> {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        value.deserialize_any(ByShape(PhantomData))
    }
}

impl<'de, S: Deserialize<'de>, T: Deserialize<'de>> Deserialize<'de> for OrTable<S, T> {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        value.deserialize_any(ByShape(PhantomData))
    }
}

impl<'de> Deserialize<'de> for Quantity {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        value.deserialize_any(ByShape(PhantomData))
    }
}
