# A directed graph in which the last node can be reached from the first.
n m
graph n m directed: u v w
where
  2 <= n <= 10^5
  1 <= m <= 2*10^5
  1 <= w <= 10^9
  reaches(1, n)
