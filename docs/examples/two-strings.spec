# A text, and a pattern that is no longer than it.
text
pattern
where
  text, pattern in [a-z]{1,10^5}
  len(pattern) <= len(text)
