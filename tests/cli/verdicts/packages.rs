//! What could change a verdict in a package is obeyed, or is an error.
