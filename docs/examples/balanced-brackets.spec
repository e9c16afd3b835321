# Brackets of three kinds that match.
n
s
where
  2 <= n <= 10^6
  s in [()\[\]{}]{n}
  balanced s
