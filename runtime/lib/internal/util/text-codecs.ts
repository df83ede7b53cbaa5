// A file of its own, since naming the decoder links the tables of all encodings.

export default { TextDecoder, TextEncoder };
