//! Calls a function on each input, and reports what it did as JSON.

mod trace;
mod values;

use std::io::{Read, Write};
use std::panic::{self, AssertUnwindSafe};

pub use trace::{branch, compare, step};
pub use values::{json, FromValue, ToJson, Value};

/// What translations use without importing it. A program's own names and imports hide these.
pub mod customary {
    pub use std::any::{Any, TypeId};
    pub use std::cmp::{self, max, min, Ordering, Reverse};
    pub use std::collections::*;
    pub use std::{mem::replace, ops::Index, slice::Iter};
}

/// What a call panics with when it shows nothing about the function.
struct Undefined(&'static str);

fn mismatch() -> ! {
    panic::panic_any(Undefined("The parameters do not fit the inputs."))
}

pub fn argument<T: FromValue>(given: &[Value], index: usize) -> T {
    T::from_value(given.get(index).unwrap_or_else(|| mismatch()))
}

fn message(payload: &dyn std::any::Any) -> String {
    let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
    format!("panic: {}", text.unwrap_or("a value").replace('\n', " "))
}

/// Makes a panic print one line, in the form that the harness sorts into categories.
pub fn report_panics() {
    panic::set_hook(Box::new(|panic| eprintln!("{}", message(panic.payload()))));
}

/// `call` gives the result and the arguments afterwards.
pub fn run(most_steps: i64, call: fn(&[Value]) -> (String, Vec<String>)) {
    let mut all = String::new();
    std::io::stdin().read_to_string(&mut all).unwrap();
    panic::set_hook(Box::new(|_| ()));
    for line in all.lines() {
        let given = values::parse(&mut line.split(' '));
        trace::start(most_steps);
        let fields = match panic::catch_unwind(AssertUnwindSafe(|| call(given.items()))) {
            Ok((result, arguments)) => format!(r#""result":{result},"arguments":[{}]"#, arguments.join(",")),
            Err(payload) => match payload.downcast_ref::<Undefined>() {
                Some(Undefined(cause)) => format!(r#""undefined":{}"#, json(cause)),
                None => format!(r#""thrown":{}"#, json(&message(&*payload))),
            },
        };
        println!("@@harness-call@@{{{fields}{}}}", trace::seen());
        std::io::stdout().flush().unwrap();
    }
}
