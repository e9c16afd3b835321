//! What could change a verdict or a score in a package is obeyed, or is an error.

mod cms;
mod exports;
mod generators;
mod kattis;
mod places;
mod polygon;
