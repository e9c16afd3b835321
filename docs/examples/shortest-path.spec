# A connected weighted graph, and two different nodes.
n m source target
graph n m simple connected: u v w
where
  2 <= n <= 10^5
  m <= 2*10^5
  1 <= source, target <= n
  source != target
  1 <= w <= 10^9
