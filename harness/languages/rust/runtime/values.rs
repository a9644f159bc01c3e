//! From the harness's values to Rust's, and back as JSON.

use crate::mismatch;
use std::any::Any;
use std::collections::*;
use std::hash::Hash;

pub enum Value {
    Null,
    Bool(bool),
    Integer(i128),
    Float(f64),
    /// With each of its characters as a text of its own.
    Text(String, Vec<Value>),
    List(Vec<Value>),
    Map(Vec<Value>),
}
use Value::*;

pub fn parse<'a>(words: &mut impl Iterator<Item = &'a str>) -> Value {
    let (kind, number) = (words.next().unwrap(), words.next().unwrap());
    let count = number.parse().unwrap_or(0usize);
    match kind {
        "n" => Null,
        "b" => Bool(number == "1"),
        "i" => Integer(number.parse().unwrap()),
        "f" => Float(number.parse().unwrap()),
        "s" => {
            let text: String = words.take(count).filter_map(|point| char::from_u32(point.parse().unwrap())).collect();
            let characters = text.chars().map(|each| Text(each.into(), vec![])).collect();
            Text(text, characters)
        }
        "l" => List((0..count).map(|_| parse(words)).collect()),
        _ => Map((0..count).map(|_| parse(words)).collect()),
    }
}

impl Value {
    pub fn items(&self) -> &[Value] {
        match self {
            Text(_, items) | List(items) | Map(items) => items,
            _ => mismatch(),
        }
    }
}

pub trait FromValue {
    fn from_value(value: &Value) -> Self;
}
pub trait ToJson {
    fn to_json(&self) -> String;
}

pub fn json<T: ToJson + ?Sized>(value: &T) -> String {
    value.to_json()
}

fn listed(tag: &str, items: &mut dyn Iterator<Item = String>) -> String {
    let list = format!("[{}]", items.collect::<Vec<_>>().join(","));
    if tag.is_empty() { list } else { format!(r#"{{"{tag}":{list}}}"#) }
}

macro_rules! read { ([$($generic:tt)*] $kind:ty, $value:ident => $made:expr) => {
    impl<$($generic)*> FromValue for $kind { fn from_value($value: &Value) -> Self { $made } }
} }
macro_rules! show { ([$($generic:tt)*] $kind:ty, $own:ident => $text:expr) => {
    impl<$($generic)*> ToJson for $kind { fn to_json(&self) -> String { let $own = self; $text } }
} }
macro_rules! numbers { ($($kind:ty)*) => { $(
    read!([] $kind, value => match value {
        Integer(own) => *own as $kind,
        Float(own) => *own as $kind,
        Bool(own) => *own as u8 as $kind,
        _ => char::from_value(value) as u32 as $kind,
    });
    show!([] $kind, own => if 1 as $kind / 2 as $kind == 0 as $kind { own.to_string() } else { format!("{:?}", *own as f64).replace("inf", "Infinity") });
)* } }
macro_rules! collections { ($($kind:ident $tag:literal [$($bound:tt)*])*) => { $(
    read!([T: FromValue $($bound)*] $kind<T>, value => value.items().iter().map(T::from_value).collect());
    show!([T: ToJson] $kind<T>, own => listed($tag, &mut own.iter().map(T::to_json)));
)* } }
macro_rules! maps { ($($kind:ident [$($bound:tt)*])*) => { $(
    read!([K: FromValue $($bound)*, V: FromValue] $kind<K, V>, value => value.items().iter().map(<(K, V)>::from_value).collect());
    show!([K: ToJson, V: ToJson] $kind<K, V>, own => listed("map", &mut own.iter().map(|pair| pair.to_json())));
)* } }
macro_rules! tuples { ($(($($name:ident $index:tt)*))*) => { $(
    read!([$($name: FromValue),*] ($($name,)*), value => ($(crate::argument(value.items(), $index),)*));
    show!([$($name: ToJson),*] ($($name,)*), own => listed("", &mut [$(own.$index.to_json()),*].into_iter()));
)* } }

numbers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize f32 f64);
collections!(Vec "" [] VecDeque "" [] HashSet "set" [+ Eq + Hash] BTreeSet "set" [+ Ord]);
maps!(HashMap [+ Eq + Hash] BTreeMap [+ Ord]);
tuples!((A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3));

read!([] bool, value => i128::from_value(value) != 0);
read!([] char, value => match value {
    Text(text, _) if text.chars().count() == 1 => text.chars().next().unwrap(),
    _ => mismatch(),
});
read!([] String, value => match value {
    Text(text, _) => text.clone(),
    _ => value.items().iter().map(char::from_value).collect(),
});
read!([] &str, value => Box::leak(String::from_value(value).into_boxed_str()));
read!([T: FromValue] &[T], value => Vec::from_value(value).leak());
read!([T: FromValue] &T, value => Box::leak(Box::new(T::from_value(value))));
read!([T: FromValue] Option<T>, value => if let Null = value { None } else { Some(T::from_value(value)) });
read!([T: FromValue + Default, const N: usize] [T; N], value => {
    std::array::from_fn(|index| value.items().get(index).map(T::from_value).unwrap_or_default())
});
read!([] &dyn Any, value => Box::leak(Box::<dyn Any>::from_value(value)));
read!([] Box<dyn Any>, value => match value {
    Bool(own) => Box::new(*own),
    Integer(own) => Box::new(*own as i32),
    Float(own) => Box::new(*own),
    Text(own, _) => Box::new(own.clone()),
    _ => Box::new(()),
});

show!([] (), _own => "null".into());
show!([] bool, own => own.to_string());
show!([] char, own => own.to_string().to_json());
show!([] String, own => own.as_str().to_json());
show!([] str, own => {
    let escaped = |each: char| if each < ' ' || "\"\\@".contains(each) { format!("\\u{:04x}", each as u32) } else { each.into() };
    format!("\"{}\"", own.chars().map(escaped).collect::<String>())
});
show!([T: ToJson] [T], own => listed("", &mut own.iter().map(T::to_json)));
show!([T: ToJson, const N: usize] [T; N], own => own.as_slice().to_json());
show!([T: ToJson + ?Sized] &T, own => T::to_json(own));
show!([T: ToJson + ?Sized] &mut T, own => T::to_json(own));
show!([T: ToJson + ?Sized] Box<T>, own => T::to_json(own));
show!([T: ToJson] Option<T>, own => own.as_ref().map_or("null".into(), T::to_json));
show!([T: ToJson, E: std::fmt::Debug] Result<T, E>, own => own.as_ref().unwrap().to_json());
show!([] dyn Any, own => {
    macro_rules! first { ($($kind:ty)*) => { None$(.or(own.downcast_ref::<$kind>().map(json)))* } }
    first!(bool i32 i64 usize f32 f64 String char).or(own.downcast_ref::<&str>().map(json)).unwrap_or("null".into())
});
show!([] Value, own => match own {
    Null => json(&()),
    Bool(own) => json(own),
    Integer(own) => json(own),
    Float(own) => json(own),
    Text(own, _) => json(own),
    List(items) => json(items),
    Map(pairs) => listed("map", &mut pairs.iter().map(json)),
});

#[macro_export]
macro_rules! record { ($kind:ident $($field:ident)*) => {
    impl $crate::FromValue for $kind {
        fn from_value(value: &$crate::Value) -> Self {
            let mut places = 0..;
            $kind { $($field: $crate::argument(value.items(), places.next().unwrap())),* }
        }
    }
    impl $crate::ToJson for $kind {
        fn to_json(&self) -> String {
            format!(r#"{{"record":[{}]}}"#, [$($crate::json(&(stringify!($field), &self.$field))),*].join(","))
        }
    }
} }

#[macro_export]
macro_rules! enumeration { ($kind:ident $($member:ident)*) => {
    impl $crate::FromValue for $kind {
        fn from_value(value: &$crate::Value) -> Self {
            [$($kind::$member),*].into_iter().nth($crate::FromValue::from_value(value)).unwrap()
        }
    }
    impl $crate::ToJson for $kind {
        fn to_json(&self) -> String {
            let members = [$((stringify!($member), matches!(self, $kind::$member))),*];
            let place = members.iter().position(|each| each.1).unwrap();
            format!(r#"{{"enum":{}}}"#, $crate::json(&(members[place].0, place)))
        }
    }
} }
