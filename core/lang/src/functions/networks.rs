//! IPv4 and IPv6 address ranges in CIDR notation.

use std::fmt;
use std::net::{Ipv4Addr, Ipv6Addr};

use dashu_int::IBig;
use yuba_value::Value;

use super::args::Args;
use super::builtin::{Builtin, Param, Returns};
use super::failure::{Failure, Outcome};

const PREFIX: Param = Param::string("prefix");

pub(super) static FUNCTIONS: &[Builtin] = &[
    Builtin {
        name: "cidrcontains",
        doc: "Tells whether a range holds an address, or all of another range.",
        example: (r#"cidrcontains("10.0.0.0/16", "10.0.7.1")"#, "true"),
        params: &[PREFIX, Param::string("address_or_prefix")],
        returns: Returns::BOOL.or_null(),
        run: |args| {
            let outer = range(args, 0)?;
            let inner = Range::single(args.string(1)).map_or_else(|| range(args, 1), Ok)?.unmapped();
            if outer.bits != inner.bits {
                return Err(Failure::new("cannot compare IPv4 with IPv6"));
            }
            Ok((outer.first <= inner.first && inner.last() <= outer.last()).into())
        },
    },
    Builtin {
        name: "cidrhost",
        doc: "Gives the address of a numbered host in a range; a negative number counts from the end.",
        example: (r#"cidrhost("10.0.4.0/24", 5)"#, r#""10.0.4.5""#),
        params: &[PREFIX, Param::number("host")],
        returns: Returns::STRING,
        run: |args| {
            let (range, host) = (range(args, 0)?, whole(args, 1)?);
            let address = IBig::from(range.first) + if host < IBig::ZERO { host + range.host_mask() + 1 } else { host };
            let address = u128::try_from(address).ok().filter(|address| (range.first..=range.last()).contains(address));
            address.map(|address| Value::string(range.show(address))).ok_or_else(|| {
                Failure::at(1, "lies outside the range").because(format!("its hosts are 0 to {}", range.host_mask()))
            })
        },
    },
    Builtin {
        name: "cidrnetmask",
        doc: "Writes the length of an IPv4 prefix as a dotted mask.",
        example: (r#"cidrnetmask("10.0.0.0/20")"#, r#""255.255.240.0""#),
        params: &[PREFIX],
        returns: Returns::STRING,
        run: |args| match range(args, 0)? {
            range if range.bits == 32 => Ok(Value::string(range.show(!range.host_mask()))),
            _ => Err(Failure::at(0, "is an IPv6 range, which has no mask")),
        },
    },
    Builtin {
        name: "cidrsubnet",
        doc: "Lengthens a prefix by some bits, and gives one numbered subnet of that size.",
        example: (r#"cidrsubnet("10.0.0.0/16", 8, 2)"#, r#""10.0.2.0/24""#),
        params: &[PREFIX, Param::number("new_bits"), Param::number("subnet")],
        returns: Returns::STRING,
        run: subnet,
    },
    Builtin {
        name: "cidrsubnets",
        doc: "Gives consecutive subnets, each with a prefix longer by the given number of bits.",
        example: (r#"cidrsubnets("10.0.0.0/16", 8, 4)"#, r#"["10.0.0.0/24", "10.0.16.0/20"]"#),
        params: &[PREFIX, Param::number("new_bits").repeated()],
        returns: Returns::STRINGS,
        run: subnets,
    },
];

#[derive(Clone, Copy)]
struct Range {
    first: u128,
    length: u32,
    /// 32 or 128.
    bits: u32,
}

fn decimal<T: std::str::FromStr>(digits: &str) -> Option<T> {
    digits.bytes().all(|digit| digit.is_ascii_digit()).then(|| digits.parse().ok())?
}

/// Unlike the standard library, OpenTofu allows leading zeros.
fn ipv4(text: &str) -> Option<Ipv4Addr> {
    let octets: Vec<u8> = text.split('.').map(decimal).collect::<Option<_>>()?;
    <[u8; 4]>::try_from(octets).ok().map(Ipv4Addr::from)
}

impl Range {
    fn single(text: &str) -> Option<Range> {
        let Some((head, tail)) = text.rsplit_once(':') else {
            return Some(Range { first: ipv4(text)?.to_bits().into(), length: 32, bits: 32 });
        };
        let address: Ipv6Addr =
            ipv4(tail).map_or_else(|| text.parse(), |tail| format!("{head}:{tail}").parse()).ok()?;
        Some(Range { first: address.to_bits(), length: 128, bits: 128 })
    }

    fn parse(text: &str) -> Option<Range> {
        let (address, length) = text.split_once('/')?;
        let range = Range { length: decimal(length)?, ..Range::single(address)? };
        (range.length <= range.bits).then(|| Range { first: range.first & !range.host_mask(), ..range })
    }

    /// An IPv4 range that is written as part of `::ffff:0:0/96` counts as IPv4.
    fn unmapped(self) -> Range {
        match Ipv6Addr::from_bits(self.first).to_ipv4_mapped() {
            Some(address) if self.length >= 96 => {
                Range { first: address.to_bits().into(), length: self.length - 96, bits: 32 }
            }
            _ => self,
        }
    }

    fn host_mask(self) -> u128 {
        u128::MAX.checked_shr(128 - (self.bits - self.length)).unwrap_or(0)
    }

    fn last(self) -> u128 {
        self.first | self.host_mask()
    }

    fn show(self, address: u128) -> String {
        if self.bits == 32 {
            Ipv4Addr::from_bits(address as u32).to_string()
        } else {
            Ipv6Addr::from_bits(address).to_canonical().to_string()
        }
    }

    /// The first subnet whose prefix is longer by the argument at `index`.
    fn narrowed(self, args: &Args, index: usize) -> Outcome<Range> {
        let (length, room) = (args.integer(index)?.saturating_add(self.length.into()), self.bits - self.length);
        if length > self.bits.into() {
            return Err(
                Failure::at(index, "makes the prefix longer than an address").because(format!("{room} bits are left"))
            );
        }
        let length = length.try_into().map_err(|_| Failure::at(index, "makes the length of the prefix negative"))?;
        Ok(Range { length, ..self })
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let range = self.unmapped();
        write!(f, "{}/{}", range.show(range.first), range.length)
    }
}

fn range(args: &Args, index: usize) -> Outcome<Range> {
    Range::parse(args.string(index)).map(Range::unmapped).ok_or_else(|| {
        Failure::at(index, "is not in CIDR notation")
            .quoting(args.string(index))
            .help("Write an address and a prefix length, as in `10.0.0.0/16`.")
    })
}

fn whole(args: &Args, index: usize) -> Outcome<IBig> {
    let number = args.number(index)?;
    number.to_big_integer().filter(|_| number.is_integer()).ok_or_else(|| Failure::at(index, "must be a whole number"))
}

fn subnet(args: &Args) -> Outcome<Value> {
    let parent = range(args, 0)?;
    let subnet = parent.narrowed(args, 1)?;
    let shift = (subnet.bits - subnet.length) as usize;
    let offset = u128::try_from(whole(args, 2)? << shift).ok().filter(|offset| *offset <= parent.host_mask());
    let offset = offset.ok_or_else(|| {
        Failure::at(2, "does not fit in the new bits")
            .because(format!("the subnets are 0 to {}", IBig::from(parent.host_mask()) >> shift))
    })?;
    Ok(Value::string(Range { first: parent.first | offset, ..subnet }.to_string()))
}

fn subnets(args: &Args) -> Outcome<Value> {
    let parent = range(args, 0)?;
    let mut free = Some(parent.first);
    let subnets = (1..args.len()).map(|index| {
        if !(1..=32).contains(&args.integer(index)?) {
            return Err(Failure::at(index, "must be from 1 to 32"));
        }
        let mut subnet = parent.narrowed(args, index)?;
        let aligned = free.and_then(|free| free.checked_next_multiple_of(subnet.host_mask() + 1));
        subnet.first = aligned.filter(|first| *first <= parent.last()).ok_or_else(|| {
            Failure::at(index, "asks for a subnet that no longer fits")
                .help("Put the largest subnets first, or widen the range.")
        })?;
        free = subnet.last().checked_add(1);
        Ok(Value::string(subnet.to_string()))
    });
    Ok(args.sequence(subnets.collect::<Outcome<Vec<_>>>()?))
}
