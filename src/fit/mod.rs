//! What the methods share: initialisation, coresets, restarts, Lloyd's loop and the local search.

pub mod coreset;
pub mod driver;
pub mod lloyd;
pub mod refine;
pub mod repair;
pub mod seeding;
