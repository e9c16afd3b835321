# Distinct words in alphabetical order, of bounded total length.
n
repeat n:
  word
where
  1 <= n <= 10^4
  word in [a-z]+
  sum len(word) <= 10^5
  distinct word
  sorted word
