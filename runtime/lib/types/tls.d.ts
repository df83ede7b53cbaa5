declare module "ingot:tls" {
  export interface Credentials {
    readonly brand: unique symbol;
  }
  export interface Session {
    readonly brand: unique symbol;
  }
  export interface Facts {
    /** Known to a server between the client's hello and `accept`. */
    servername: string | undefined;
    protocol: string | undefined;
    cipher: string | undefined;
    alpn: string | undefined;
    /** The peer's, in DER. */
    certificates: Buffer[];
  }
  export type Verdict = "trusted" | "listed" | "missing" | "expired" | "early" | "unknown" | "forged" | "rejected";
  type Protocols = (string | Uint8Array)[];

  /** The texts are PEM, and may be empty. */
  export function createCredentials(options: {
    ca: string;
    cert: string;
    key: string;
    usesBundledRoots: boolean;
    allowsTls12: boolean;
    allowsTls13: boolean;
  }): Credentials;
  export function bundledRoots(): Buffer[];
  export function cipherNames(): string[];
  export function connect(credentials: Credentials, servername: string | undefined, protocols: Protocols): Session;
  export function listen(): Session;
  export function accept(
    session: Session,
    credentials: Credentials,
    protocols: Protocols,
    asksForCertificate: boolean,
  ): void;
  export function decrypt(session: Session, input: Uint8Array): Buffer;
  /** Takes chunks, each followed by its encoding. The result also has what the handshake needs to send. */
  export function encrypt(session: Session, pieces: (string | Uint8Array | undefined)[], isLast: boolean): Buffer;
  /** 0 during the handshake, 1 when a server must call `accept`, 2 when data can flow, and 3 once the peer has ended. */
  export function stageOf(session: Session): number;
  export function describeSession(session: Session): Facts;
  export function verify(session: Session, credentials: Credentials): Verdict;
  export function exportKeyingMaterial(session: Session, length: number, label: string, context?: Uint8Array): Buffer;
  /** SHA-1, SHA-256 and SHA-512. */
  export function fingerprints(der: Uint8Array): Buffer[];
}
