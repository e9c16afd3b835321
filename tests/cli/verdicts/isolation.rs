//! What a solution can reach, and what runs under isolation.
