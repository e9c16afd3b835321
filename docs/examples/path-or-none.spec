# Alternatives with no tag: for each query, a path or -1.
n q
repeat q:
  either: -1
  or:
    k
    path[k]
where
  1 <= n, q <= 100
  1 <= k <= n
  1 <= path <= n
  distinct path
  path[1] = 1
