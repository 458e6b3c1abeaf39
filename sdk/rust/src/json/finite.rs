//! serde_json writes NaN and the infinities as `null`, where they would equal a real null.

use serde::ser::{self, Error as _, Serialize, Serializer};
use serde_json::{Error, Result};

/// Writes nothing, and fails on a number that is not finite.
pub struct FiniteNumberValidator;

macro_rules! accept_scalars {
    ($($method:ident($($argument:ty),*);)*) => {$(
        fn $method(self, $(_: $argument),*) -> Result<()> {
            Ok(())
        }
    )*};
}

macro_rules! begin_compounds {
    ($($method:ident($($argument:ty),*);)*) => {$(
        fn $method(self, $(_: $argument),*) -> Result<Self> {
            Ok(self)
        }
    )*};
}

macro_rules! validate_children {
    ($receiver:ty => $($method:ident($($argument:ty),*);)*) => {$(
        fn $method<T: Serialize + ?Sized>(self: $receiver, $(_: $argument,)* value: &T) -> Result<()> {
            value.serialize(FiniteNumberValidator)
        }
    )*};
}

macro_rules! implement_compounds {
    ($($compound:ident { $($methods:tt)* })*) => {$(
        impl ser::$compound for FiniteNumberValidator {
            type Ok = ();
            type Error = Error;

            validate_children!(&mut Self => $($methods)*);
            accept_scalars!(end(););
        }
    )*};
}

type Name = &'static str;

impl Serializer for FiniteNumberValidator {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    fn serialize_f32(self, number: f32) -> Result<()> {
        self.serialize_f64(number.into())
    }

    fn serialize_f64(self, number: f64) -> Result<()> {
        if number.is_finite() { Ok(()) } else { Err(Error::custom(format_args!("JSON has no {number}"))) }
    }

    accept_scalars! {
        serialize_i8(i8); serialize_i16(i16); serialize_i32(i32); serialize_i64(i64); serialize_i128(i128);
        serialize_u8(u8); serialize_u16(u16); serialize_u32(u32); serialize_u64(u64); serialize_u128(u128);
        serialize_bool(bool); serialize_char(char); serialize_str(&str); serialize_bytes(&[u8]);
        serialize_none(); serialize_unit(); serialize_unit_struct(Name); serialize_unit_variant(Name, u32, Name);
    }

    begin_compounds! {
        serialize_seq(Option<usize>); serialize_map(Option<usize>); serialize_tuple(usize);
        serialize_tuple_struct(Name, usize); serialize_tuple_variant(Name, u32, Name, usize);
        serialize_struct(Name, usize); serialize_struct_variant(Name, u32, Name, usize);
    }

    validate_children! {
        Self => serialize_some(); serialize_newtype_struct(Name); serialize_newtype_variant(Name, u32, Name);
    }
}

implement_compounds! {
    SerializeSeq { serialize_element(); }
    SerializeTuple { serialize_element(); }
    SerializeTupleStruct { serialize_field(); }
    SerializeTupleVariant { serialize_field(); }
    SerializeMap { serialize_key(); serialize_value(); }
    SerializeStruct { serialize_field(Name); }
    SerializeStructVariant { serialize_field(Name); }
}
