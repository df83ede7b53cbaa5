// The errors that several kinds of stream share.

import { codedError } from "../errors.ts";
import type { CodedError } from "../errors.ts";

export function multipleCallback(): CodedError {
  return codedError(Error, "ERR_MULTIPLE_CALLBACK", "Callback called multiple times");
}

export function prematureClose(): CodedError {
  return codedError(Error, "ERR_STREAM_PREMATURE_CLOSE", "Premature close");
}

export function streamDestroyed(method: string): CodedError {
  return codedError(Error, "ERR_STREAM_DESTROYED", `Cannot call ${method} after a stream was destroyed`);
}

export function alreadyFinished(method: string): CodedError {
  return codedError(Error, "ERR_STREAM_ALREADY_FINISHED", `Cannot call ${method} after a stream was finished`);
}

export function writeAfterEnd(): CodedError {
  return codedError(Error, "ERR_STREAM_WRITE_AFTER_END", "write after end");
}

export function nullValues(): CodedError {
  return codedError(TypeError, "ERR_STREAM_NULL_VALUES", "May not write null values to stream");
}

export function cannotPipe(): CodedError {
  return codedError(Error, "ERR_STREAM_CANNOT_PIPE", "Cannot pipe, not readable");
}
