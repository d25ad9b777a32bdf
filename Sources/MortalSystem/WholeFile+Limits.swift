extension WholeFile {
  /// Why a file was not read.
  package enum Refusal: Error, CustomStringConvertible {
    case system(SystemError)
    case tooLarge(limit: Int)

    package var description: String {
      switch self {
      case .system(let error): error.description
      case .tooLarge(let limit):
        "it is larger than \(Int((Double(limit) / 0x10_0000).rounded())) MB"
      }
    }
  }

  /// How much of a file is enough to tell its kind.
  private static let startSize = 4096

  /// Reads a file that a user has named, which may be anything.
  ///
  /// If `isWanted` refuses the file's first bytes, only those are returned. They are enough for a
  /// reader to say what is wrong.
  package static func read(_ path: String, limit: Int, ifStart isWanted: ([UInt8]) -> Bool)
    throws(Refusal) -> [UInt8]
  {
    guard let stream = fopen(path, "re") else { throw .system(.last) }
    defer { fclose(stream) }
    var status = stat()
    guard fstat(fileno(stream), &status) == 0 else { throw .system(.last) }
    // A device such as /dev/zero never ends.
    guard status.st_mode & S_IFMT != S_IFCHR else { throw .system(SystemError(code: ENOTSUP)) }

    var chunk = [UInt8](repeating: 0, count: 1 << 16)
    var count = fread(&chunk, 1, startSize, stream)
    var contents = Array(chunk[..<count])
    if count == startSize, isWanted(contents) {
      guard status.st_size <= limit else { throw .tooLarge(limit: limit) }
      contents.reserveCapacity(Int(status.st_size))
      repeat {
        count = fread(&chunk, 1, chunk.count, stream)
        contents += chunk[..<count]
        // A pipe has no size to ask for.
        guard contents.count <= limit else { throw .tooLarge(limit: limit) }
      } while count > 0
    }
    guard ferror(stream) == 0 else { throw .system(.last) }
    return contents
  }
}

extension [UInt8] {
  /// Whether these first bytes of a file could be text that opens with `mark`, in any Unicode encoding.
  package func mayOpen(with mark: Unicode.Scalar) -> Bool {
    let byteOrderMarks: Set<UInt8> = [0xef, 0xbb, 0xbf, 0xfe, 0xff]
    let characters = drop(while: byteOrderMarks.contains).filter { $0 != 0 }
    let first = characters.first { ![9, 10, 13, 32].contains($0) }
    return first.map { $0 == UInt8(ascii: mark) } ?? !characters.isEmpty
  }
}
