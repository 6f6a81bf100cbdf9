//! Writes one block of RFC 1951 in the smallest of its three forms.

use super::huffman;
use super::matches::Token;

const END_OF_BLOCK: usize = 256;
const HEADER_ORDER: [usize; 19] = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];

/// A value, and how many bits it takes.
type Field = (usize, u8);
/// A symbol, and the extra bits that follow its code.
type Symbol = (usize, Field);

pub(super) struct Bits {
    pub bytes: Vec<u8>,
    used: u8,
}

impl Bits {
    pub fn after(bytes: &[u8]) -> Bits {
        Bits { bytes: bytes.into(), used: 0 }
    }

    fn put(&mut self, (value, width): Field) {
        for bit in (0..width).map(|at| (value >> at & 1) as u8) {
            match self.bytes.last_mut() {
                Some(last) if self.used > 0 => *last |= bit << self.used,
                _ => self.bytes.push(bit),
            }
            self.used = (self.used + 1) % 8;
        }
    }

    pub fn stored_block(&mut self, bytes: &[u8], is_last: bool) {
        self.put((is_last.into(), 3));
        self.used = 0;
        let length = bytes.len() as u16;
        self.bytes.extend([&length.to_le_bytes(), &(!length).to_le_bytes(), bytes].concat());
    }
}

/// Lengths and distances are coded in ranges that double in size every `2^precision` symbols.
fn ranged(number: usize, precision: u32) -> Symbol {
    let extra = number.max(1).ilog2().saturating_sub(precision);
    (((extra as usize) << precision) + (number >> extra), (number & ((1 << extra) - 1), extra as u8))
}

/// The literal or length symbol of a token, and its distance symbol.
fn symbols(token: &Token) -> (Symbol, Option<Symbol>) {
    match *token {
        Token::Byte(byte) => ((byte.into(), (0, 0)), None),
        Token::Repeat { length, distance } => {
            let (symbol, extra) = if length == 258 { (28, (0, 0)) } else { ranged(usize::from(length) - 3, 2) };
            ((END_OF_BLOCK + 1 + symbol, extra), Some(ranged(usize::from(distance) - 1, 1)))
        }
    }
}

/// How often each symbol occurs, up to the last that does.
fn tally(symbols: impl Iterator<Item = Symbol>) -> Vec<usize> {
    let mut counts = Vec::new();
    for (symbol, _) in symbols {
        counts.resize(counts.len().max(symbol + 1), 0);
        counts[symbol] += 1;
    }
    counts
}

fn run_lengths(lengths: &[u8]) -> Vec<Symbol> {
    let mut symbols = Vec::new();
    for run in lengths.chunk_by(|a, b| a == b) {
        let mut left = run.len();
        while left > 0 {
            let (symbol, covered) = match (run[0], left) {
                (0, 11..) => ((18, (left.min(138) - 11, 7)), left.min(138)),
                (0, 3..) => ((17, (left - 3, 3)), left),
                (_, 3..) if left < run.len() => ((16, (left.min(6) - 3, 2)), left.min(6)),
                (length, _) => ((length.into(), (0, 0)), 1),
            };
            symbols.push(symbol);
            left -= covered;
        }
    }
    symbols
}

fn dynamic_header(literals: &[u8], distances: &[u8]) -> Vec<Field> {
    let runs = run_lengths(&[literals, distances].concat());
    let mut lengths = huffman::lengths(&tally(runs.iter().copied()), 7);
    lengths.resize(HEADER_ORDER.len(), 0);
    let listed = HEADER_ORDER.iter().rposition(|symbol| lengths[*symbol] > 0).map_or(4, |last| (last + 1).max(4));
    let codes = huffman::codes(&lengths);
    let mut fields = vec![(0b100, 3), (literals.len() - 257, 5), (distances.len() - 1, 5), (listed - 4, 4)];
    fields.extend(HEADER_ORDER[..listed].iter().map(|symbol| (lengths[*symbol].into(), 3)));
    fields.extend(runs.into_iter().flat_map(|(symbol, extra)| [codes[symbol], extra]));
    fields
}

/// `input` is what `tokens` stand for.
pub(super) fn write(bits: &mut Bits, tokens: &[Token], input: &[u8]) {
    let coded: Vec<_> = tokens.iter().map(symbols).chain([((END_OF_BLOCK, (0, 0)), None)]).collect();
    let literal_counts = tally(coded.iter().map(|(literal, _)| *literal));
    let distance_counts = Some(tally(coded.iter().filter_map(|(_, distance)| *distance)))
        .filter(|counts| !counts.is_empty())
        .unwrap_or(vec![1]);

    let fixed_literals = [&[8; 144][..], &[9; 112], &[7; 24], &[8; 8]].concat();
    let fixed = (vec![(0b010, 3)], fixed_literals, vec![5; 30]);
    let (literals, distances) = (huffman::lengths(&literal_counts, 15), huffman::lengths(&distance_counts, 15));
    let dynamic = (dynamic_header(&literals, &distances), literals, distances);

    let extra: usize = coded
        .iter()
        .flat_map(|(literal, distance)| distance.iter().chain([literal]))
        .map(|(_, (_, width))| usize::from(*width))
        .sum();
    let size = |(header, literals, distances): &(Vec<Field>, Vec<u8>, Vec<u8>)| {
        let uses = literal_counts.iter().zip(literals).chain(distance_counts.iter().zip(distances));
        extra
            + uses
                .chain(header.iter().map(|(_, width)| (&1, width)))
                .map(|(count, width)| count * usize::from(*width))
                .sum::<usize>()
    };
    let smallest = if size(&dynamic) < size(&fixed) { dynamic } else { fixed };
    if input.len() <= u16::MAX.into() && (input.len() + 5) * 8 < size(&smallest) {
        return bits.stored_block(input, false);
    }
    let (header, literals, distances) = (smallest.0, huffman::codes(&smallest.1), huffman::codes(&smallest.2));
    header.into_iter().for_each(|field| bits.put(field));
    for (literal, distance) in coded {
        for (codes, (symbol, extra)) in
            [(&literals, literal)].into_iter().chain(distance.map(|distance| (&distances, distance)))
        {
            bits.put(codes[symbol]);
            bits.put(extra);
        }
    }
}
