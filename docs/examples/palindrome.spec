# A palindrome that starts with a or b, and has a c somewhere.
n
s
where
  3 <= n <= 10^5
  s in [abc]{n}
  s[1] in [ab]
  for i in 1..n: s[i] = s[n+1-i]
  exists i in 1..n: s[i] = "c"
