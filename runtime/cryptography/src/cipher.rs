//! AES in its modes, and ChaCha20-Poly1305. The caller does the padding, and gives ECB and CBC whole blocks.
//!
//! The crates for authenticated encryption take a whole message at once, and Node's `update` gives its output
//! straight away. So those two modes are put together here from their key stream and their universal hash.

use aes::cipher::consts::U16;
use aes::cipher::{
    Array, BlockCipherDecrypt, BlockCipherEncrypt, BlockModeDecrypt, BlockModeEncrypt, BlockSizeUser, InnerIvInit,
    KeyInit, KeyIvInit, StreamCipher,
};
use ghash::GHash;
use ghash::universal_hash::UniversalHash;
use poly1305::Poly1305;

type Block = Array<u8, U16>;

pub trait Cipher {
    fn apply(&mut self, data: &mut [u8]);

    /// Adds data that is not encrypted, if that can still be done.
    fn authenticate(&mut self, _data: &[u8]) -> bool {
        false
    }

    /// Ends the message.
    fn tag(&mut self) -> Option<Block> {
        None
    }
}

impl<F: FnMut(&mut [u8])> Cipher for F {
    fn apply(&mut self, data: &mut [u8]) {
        self(data);
    }
}

/// `None` if the key or the vector does not suit the mode.
pub fn new(mode: &str, key: &[u8], iv: &[u8], encrypts: bool) -> Option<Box<dyn Cipher>> {
    let create = match key.len() {
        _ if mode == "chacha20-poly1305" => chacha20_poly1305,
        16 => aes_in_mode::<aes::Aes128>,
        24 => aes_in_mode::<aes::Aes192>,
        _ => aes_in_mode::<aes::Aes256>,
    };
    create(mode, key, iv, encrypts)
}

fn blocks(data: &mut [u8]) -> &mut [Block] {
    Block::slice_as_chunks_mut(data).0
}

fn aes_in_mode<A>(mode: &str, key: &[u8], iv: &[u8], encrypts: bool) -> Option<Box<dyn Cipher>>
where
    A: KeyInit + BlockSizeUser<BlockSize = U16> + BlockCipherEncrypt + BlockCipherDecrypt + 'static,
{
    let aes = A::new_from_slice(key).ok()?;
    Some(match (mode, encrypts) {
        ("ecb", true) => Box::new(move |data: &mut [u8]| aes.encrypt_blocks(blocks(data))),
        ("ecb", false) => Box::new(move |data: &mut [u8]| aes.decrypt_blocks(blocks(data))),
        ("cbc", true) => {
            let mut chain = cbc::Encryptor::inner_iv_slice_init(aes, iv).ok()?;
            Box::new(move |data: &mut [u8]| chain.encrypt_blocks(blocks(data)))
        }
        ("cbc", false) => {
            let mut chain = cbc::Decryptor::inner_iv_slice_init(aes, iv).ok()?;
            Box::new(move |data: &mut [u8]| chain.decrypt_blocks(blocks(data)))
        }
        ("ctr", _) => {
            let mut stream = ctr::Ctr128BE::from_core(ctr::CtrCore::inner_iv_slice_init(aes, iv).ok()?);
            Box::new(move |data: &mut [u8]| stream.apply_keystream(data))
        }
        ("cfb" | "ofb", _) => {
            let (mut register, mut used, feeds_key_stream) = (Block::try_from(iv).ok()?, 0, mode == "ofb");
            Box::new(move |data: &mut [u8]| {
                for byte in data {
                    if used == 0 {
                        aes.encrypt_block(&mut register);
                    }
                    let (input, output) = (*byte, *byte ^ register[used]);
                    if !feeds_key_stream {
                        register[used] = if encrypts { output } else { input };
                    }
                    (*byte, used) = (output, (used + 1) % register.len());
                }
            })
        }
        ("gcm", _) if !iv.is_empty() => gcm(aes, iv, encrypts),
        _ => return None,
    })
}

/// NIST SP 800-38D
fn gcm<A: BlockSizeUser<BlockSize = U16> + BlockCipherEncrypt + 'static>(
    aes: A,
    iv: &[u8],
    encrypts: bool,
) -> Box<dyn Cipher> {
    let lengths = |plain: u64, encrypted: u64| ((u128::from(plain) << 64 | u128::from(encrypted)) * 8).to_be_bytes();
    let (mut subkey, mut counter, mut mask) = <(Block, Block, Block)>::default();
    aes.encrypt_block(&mut subkey);
    if iv.len() == 12 {
        counter[..12].copy_from_slice(iv);
        counter[15] = 1;
    } else {
        let mut hash = GHash::new(&subkey);
        hash.update_padded(iv);
        hash.update_padded(&lengths(0, iv.len() as u64));
        counter = hash.finalize();
    }
    let mut stream = ctr::Ctr32BE::from_core(ctr::CtrCore::inner_iv_init(aes, &counter));
    stream.apply_keystream(&mut mask);
    Box::new(Authenticated { stream, hash: Mac::new(GHash::new(&subkey)), mask, lengths, encrypts })
}

/// RFC 8439
fn chacha20_poly1305(_: &str, key: &[u8], nonce: &[u8], encrypts: bool) -> Option<Box<dyn Cipher>> {
    let (mut stream, mut first) = (chacha20::ChaCha20::new_from_slices(key, nonce).ok()?, [0; 64]);
    stream.apply_keystream(&mut first);
    let hash = Mac::new(Poly1305::new_from_slice(&first[..32]).ok()?);
    let lengths = |plain: u64, encrypted: u64| (u128::from(encrypted) << 64 | u128::from(plain)).to_le_bytes();
    Some(Box::new(Authenticated { stream, hash, mask: Block::default(), lengths, encrypts }))
}

/// A universal hash over two padded sections, the plain data and the encrypted, which arrive in pieces of any size.
struct Mac<H> {
    hash: H,
    partial: Vec<u8>,
    sizes: [u64; 2],
    section: usize,
}

impl<H: UniversalHash> Mac<H> {
    fn new(hash: H) -> Self {
        Self { hash, partial: Vec::new(), sizes: [0; 2], section: 0 }
    }

    fn pad(&mut self) {
        self.hash.update_padded(&self.partial);
        self.partial.clear();
    }

    fn add(&mut self, section: usize, data: &[u8]) {
        if std::mem::replace(&mut self.section, section) != section {
            self.pad();
        }
        self.sizes[section] += data.len() as u64;
        let (head, rest) = data.split_at(data.len().min(16 - self.partial.len()));
        self.partial.extend_from_slice(head);
        if self.partial.len() == 16 {
            let (whole, tail) = rest.split_at(rest.len() / 16 * 16);
            self.pad();
            self.hash.update_padded(whole);
            self.partial.extend_from_slice(tail);
        }
    }
}

struct Authenticated<S, H> {
    stream: S,
    hash: Mac<H>,
    /// What the hash is combined with to make the tag.
    mask: Block,
    /// The last block of the hash's input.
    lengths: fn(u64, u64) -> [u8; 16],
    encrypts: bool,
}

impl<S: StreamCipher, H: UniversalHash<BlockSize = U16> + Clone> Cipher for Authenticated<S, H> {
    fn apply(&mut self, data: &mut [u8]) {
        if self.encrypts {
            self.stream.apply_keystream(data);
            self.hash.add(1, data);
        } else {
            self.hash.add(1, data);
            self.stream.apply_keystream(data);
        }
    }

    fn authenticate(&mut self, data: &[u8]) -> bool {
        let is_in_time = self.hash.section == 0;
        if is_in_time {
            self.hash.add(0, data);
        }
        is_in_time
    }

    fn tag(&mut self) -> Option<Block> {
        self.hash.pad();
        let (mut hash, [plain, encrypted]) = (self.hash.hash.clone(), self.hash.sizes);
        hash.update_padded(&(self.lengths)(plain, encrypted));
        let mut tag = hash.finalize();
        tag.iter_mut().zip(self.mask).for_each(|(byte, mask)| *byte ^= mask);
        Some(tag)
    }
}
