//! What the probes in a source have seen during one call.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
struct Trace {
    steps: i64,
    branches: BTreeSet<usize>,
    /// The orders that each has met, and its closest unequal operands.
    comparisons: BTreeMap<usize, (u8, f64, f64)>,
}

thread_local!(static TRACE: RefCell<Trace> = RefCell::new(Trace { steps: i64::MAX, ..Trace::default() }));

pub fn start(steps: i64) {
    TRACE.with(|trace| trace.replace(Trace { steps, ..Trace::default() }));
}

pub fn seen() -> String {
    let trace = TRACE.with(RefCell::take);
    let met: Vec<_> = trace.comparisons.iter().map(|(&number, &(orders, a, b))| (number, orders, a, b)).collect();
    format!(r#","branches":{:?},"comparisons":{}"#, Vec::from_iter(trace.branches), crate::json(&met))
}

pub fn step() {
    if TRACE.with(|trace| { trace.borrow_mut().steps -= 1; trace.borrow().steps < 0 }) {
        std::panic::panic_any(crate::Undefined("too many steps"));
    }
}

pub fn branch(number: usize, condition: bool) -> bool {
    TRACE.with(|trace| trace.borrow_mut().branches.insert(2 * number + condition as usize));
    condition
}

pub fn compare<A: ?Sized, B: ?Sized>(number: usize, left: &A, right: &B) {
    let read = |name, place: *const ()| unsafe { as_number(name, place) };
    note(number, read(std::any::type_name::<A>(), (left as *const A).cast()), read(std::any::type_name::<B>(), (right as *const B).cast()));
}

/// An operand may have any type, so no trait can be asked of it. Its type's name says how to read it.
unsafe fn as_number(name: &str, place: *const ()) -> f64 {
    macro_rules! read { ($($kind:ident)*) => { match name {
        $(stringify!($kind) => *place.cast::<$kind>() as f64,)*
        "char" => *place.cast::<u32>() as f64,
        _ => f64::NAN,
    } } }
    read!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize f32 f64)
}

fn note(number: usize, left: f64, right: f64) {
    let distance = (left - right).abs();
    if distance.is_finite() {
        TRACE.with(|trace| {
            let mut trace = trace.borrow_mut();
            let (orders, a, b) = trace.comparisons.entry(number).or_default();
            *orders |= if left < right { 1 } else if left == right { 2 } else { 4 };
            if distance > 0.0 && (*a == *b || distance < (*a - *b).abs()) {
                (*a, *b) = (left, right);
            }
        });
    }
}
