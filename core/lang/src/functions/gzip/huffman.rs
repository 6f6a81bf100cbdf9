//! Huffman codes of limited length.

/// The code length of each symbol, by the package-merge method. On a tie a package goes before a symbol.
pub(super) fn lengths(counts: &[usize], longest: usize) -> Vec<u8> {
    let mut symbols: Vec<usize> = (0..counts.len()).filter(|symbol| counts[*symbol] > 0).collect();
    symbols.sort_by_key(|symbol| counts[*symbol]);
    // Each entry is a weight, and whether it is a symbol.
    let mut levels: Vec<Vec<(usize, bool)>> = Vec::new();
    for _ in 0..longest.min(symbols.len().max(2) - 1) {
        let packages = levels
            .last()
            .into_iter()
            .flat_map(|below| below.chunks_exact(2))
            .map(|pair| (pair[0].0 + pair[1].0, false));
        let mut level: Vec<_> = packages.chain(symbols.iter().map(|symbol| (counts[*symbol], true))).collect();
        level.sort_unstable();
        levels.push(level);
    }
    let mut lengths = vec![0; counts.len()];
    let mut taken = 2 * symbols.len().max(2) - 2;
    for level in levels.iter().rev() {
        let symbols_taken = level.iter().take(taken).filter(|(_, is_symbol)| *is_symbol).count();
        symbols[..symbols_taken].iter().for_each(|symbol| lengths[*symbol] += 1);
        taken = 2 * (taken - symbols_taken);
    }
    lengths
}

/// The canonical code of each symbol, reversed for writing, with its length.
pub(super) fn codes(lengths: &[u8]) -> Vec<(usize, u8)> {
    let mut codes = vec![(0, 0); lengths.len()];
    let mut next = 0usize;
    for length in 1..=15 {
        for symbol in (0..lengths.len()).filter(|symbol| lengths[*symbol] == length) {
            codes[symbol] = (next.reverse_bits() >> (usize::BITS - u32::from(length)), length);
            next += 1;
        }
        next *= 2;
    }
    codes
}
