//! A misspelt key in a settings file is an error.
