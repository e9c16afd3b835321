//! An online-judge harness and test generator.
