pub mod data;
pub mod error;
pub mod process;
pub mod program;
pub mod store;
pub mod verdict;
