# A directed graph without cycles.
n m
graph n m directed acyclic simple: u v
where
  1 <= n <= 10^5
  0 <= m <= 2*10^5
