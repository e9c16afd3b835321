# An array in heap order, in which two elements add up to a target.
n target
a[n]
where
  2 <= n <= 2000
  1 <= a <= 10^9
  2 <= target <= 2*10^9
  for i in 1..n: a[i] <= a[2*i], a[2*i+1]
  exists i in 1..n, j in i+1..n: a[i] + a[j] = target
