# Queries that start with a word.
q
repeat q:
  case command:
    push x
    pop
    find x
where
  1 <= q <= 10^5
  abs(x) <= 1000
