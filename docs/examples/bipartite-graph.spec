# A connected graph with no odd cycle.
n m
graph n m simple connected: u v
where
  2 <= n <= 10^5
  m <= 2*10^5
  bipartite
