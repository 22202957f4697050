//! The inspector, used as a visitor uses it.

mod explaining;
mod failing;
mod visitor;
mod yard;
