//! Finds repeats in the input. A match is held back for one byte, in case a longer one starts there.

const WINDOW: usize = 1 << 15;
const SHORTEST: usize = 4;
const LONGEST: usize = 258;
/// A match of this length is taken without looking at the next byte.
const LONG_ENOUGH_TO_TAKE: usize = 16;
const LONG_ENOUGH_TO_STOP: usize = 128;
const MOST_CANDIDATES: usize = 128;
/// The shortest match does not pay beyond this distance.
const NEAR: usize = 4096;

#[derive(Clone, Copy)]
pub(super) enum Token {
    Byte(u8),
    Repeat { length: u16, distance: u16 },
}

impl Token {
    pub fn length(self) -> usize {
        if let Token::Repeat { length, .. } = self { length.into() } else { 1 }
    }
}

/// For each position, the previous one whose four bytes hash alike.
fn earlier_positions(input: &[u8]) -> Vec<u32> {
    let mut latest = vec![u32::MAX; 1 << 17];
    let hash = |bytes: &[u8; SHORTEST]| (u32::from_be_bytes(*bytes).wrapping_mul(0x1e35_a7bd) >> 15) as usize;
    input.array_windows().zip(0..).map(|(bytes, at)| std::mem::replace(&mut latest[hash(bytes)], at)).collect()
}

fn best_at(input: &[u8], earlier: &[u32], at: usize) -> Token {
    let ahead = &input[at..input.len().min(at + LONGEST)];
    let before = |position: &usize| earlier.get(*position).map(|found| *found as usize).filter(|found| *found < at);
    let candidates = std::iter::successors(before(&at), before).take_while(|found| at - found <= WINDOW);
    let mut best = Token::Byte(input[at]);
    for start in candidates.take(MOST_CANDIDATES) {
        let length = ahead.iter().zip(&input[start..]).take_while(|(a, b)| a == b).count();
        if length > best.length() && (length > SHORTEST || (length == SHORTEST && at - start <= NEAR)) {
            best = Token::Repeat { length: length as u16, distance: (at - start) as u16 };
            if length >= LONG_ENOUGH_TO_STOP.min(ahead.len()) {
                break;
            }
        }
    }
    best
}

pub(super) fn tokens(input: &[u8]) -> Vec<Token> {
    let earlier = earlier_positions(input);
    let (mut tokens, mut at, mut looked_ahead) = (Vec::new(), 0, None);
    while at < input.len() {
        let here: Token = looked_ahead.take().unwrap_or_else(|| best_at(input, &earlier, at));
        if (SHORTEST..LONG_ENOUGH_TO_TAKE).contains(&here.length()) {
            looked_ahead = Some(best_at(input, &earlier, at + 1)).filter(|next| next.length() > here.length());
        }
        let token = if looked_ahead.is_some() { Token::Byte(input[at]) } else { here };
        at += token.length();
        tokens.push(token);
    }
    tokens
}
