# A rooted tree, as the parents of nodes 2 to n. Parents precede their children.
n
parent[n-1]
colour[n]
where
  1 <= n <= 2*10^5
  1 <= parent <= index(parent)
  1 <= colour <= n
