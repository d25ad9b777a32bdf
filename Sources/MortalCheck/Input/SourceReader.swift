import MortalNib
import MortalReport
import MortalSystem

/// Reads one file into facts or a nib, from the cache if it can.
struct SourceReader: Sendable {
  static let sizeLimit = 16 << 20
  /// How many bytes at the start of a file are searched for a zero.
  private static let zeroSearchLength = 1000

  struct Result: Sendable {
    let source: Source
    var facts: FileFacts?
    var nib: Nib?
    var problem: SourceSummary.Problem?
    /// The hash of the bytes that the facts were made from.
    var digest: Digest?
    var cacheEntry: String?
    var wasCached = false
    var cacheError: SystemError?
  }

  let cache: FactCache?

  func read(_ source: Source) -> Result {
    if source.kind == .nib {
      do {
        return Result(source: source, nib: try Nib(path: source.path))
      } catch {
        let problem = SourceSummary.Problem.unread(
          source.path, line: error.line, reason: error.message)
        return Result(source: source, problem: problem)
      }
    }
    guard source.size <= Self.sizeLimit else {
      let reason = "it is larger than \(Self.sizeLimit >> 20) MB"
      return Result(source: source, problem: .unread(source.path, reason: reason))
    }
    do {
      return read(source, bytes: try WholeFile.read(source.path))
    } catch {
      return Result(source: source, problem: .unread(source.path, reason: error.description))
    }
  }

  func read(_ source: Source, bytes: [UInt8]) -> Result {
    let digest = Digest(of: bytes[...])
    var result = Result(source: source, digest: digest)
    if let cache {
      let name = FactCache.entryName(for: digest, kind: source.kind)
      result.cacheEntry = name
      result.facts = cache.facts(named: name)
      result.wasCached = result.facts != nil
    }
    let facts = result.facts ?? Self.facts(of: bytes, kind: source.kind)
    if let name = result.cacheEntry, !result.wasCached {
      do {
        try cache?.store(facts, named: name)
      } catch {
        result.cacheError = error
      }
    }
    result.facts = facts
    result.problem = Self.problem(with: facts, path: source.path)
    return result
  }

  /// Decodes a file as UTF-8, and parses it.
  ///
  /// Whatever can be made out of a damaged file is kept, so that other files' uses of it resolve.
  static func facts(of bytes: [UInt8], kind: Source.Kind) -> FileFacts {
    // UTF-16 can pass for UTF-8, and would then show as a syntax error or as an empty file.
    if bytes.prefix(zeroSearchLength).contains(0) {
      return FileFacts(header: FileFacts.Header(damage: .zeroBytes))
    }
    let text = Array(String(decoding: bytes, as: UTF8.self).utf8)
    // The compilers do not count a byte-order mark among the columns of the first line.
    let byteOrderMark = "\u{feff}".utf8
    let code = text.starts(with: byteOrderMark) ? Array(text.dropFirst(byteOrderMark.count)) : text
    // Clang takes any bytes in a comment, so only Swift must be well-formed.
    guard kind == .swift else { return ObjectiveCExtractor.facts(of: code) }

    var facts = SwiftExtractor.facts(of: code)
    let wasRepaired = text != bytes
    if wasRepaired { facts.header.damage = .encoding }
    return facts
  }

  private static func problem(with facts: FileFacts, path: String) -> SourceSummary.Problem? {
    func problem(_ reason: String, line: Int32? = nil) -> SourceSummary.Problem {
      SourceSummary.Problem(
        file: path, line: line.map(Int.init), reason: reason, partlyRead: !facts.spellings.isEmpty)
    }
    switch facts.header.damage {
    case nil: return nil
    case .syntax(let line): return problem("it has a syntax error", line: line)
    case .nesting(let line): return problem("it nests too deeply", line: line)
    case .encoding: return problem("it is not UTF-8")
    case .zeroBytes: return problem("it has zero bytes, as UTF-16 does; save it as UTF-8")
    }
  }
}
