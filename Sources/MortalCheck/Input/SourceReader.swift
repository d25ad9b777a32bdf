import Foundation
import MortalNib
import MortalSystem
import MortalXML

/// Reads one file into facts or a nib, from the cache if it can.
struct SourceReader: Sendable {
  static let sizeLimit = 16 << 20

  struct Result: Sendable {
    let source: Source
    var facts: FileFacts?
    var nib: Nib?
    var problem: FileProblem?
    var cacheEntry: String?
    var wasCached = false
    var cacheError: SystemError?
  }

  let cache: FactCache?

  func read(_ source: Source) -> Result {
    var result = Result(source: source)
    if source.kind == .nib {
      do { result.nib = try Nib(path: source.path) } catch {
        result.problem = FileProblem(path: source.path, line: error.line, reason: error.message)
      }
    } else if source.size > Self.sizeLimit {
      result.problem = FileProblem(path: source.path, reason: "it is larger than 16 MB")
    } else {
      do { read(try WholeFile.read(source.path), into: &result) } catch {
        result.problem = FileProblem(path: source.path, reason: "\(error)")
      }
    }
    return result
  }

  private func read(_ bytes: [UInt8], into result: inout Result) {
    let source = result.source
    if let cache {
      let name = FactCache.entryName(for: bytes, kind: source.kind)
      (result.cacheEntry, result.facts) = (name, cache.facts(named: name))
      result.wasCached = result.facts != nil
    }
    let facts = result.facts ?? Self.extract(bytes, kind: source.kind)
    if let name = result.cacheEntry, !result.wasCached {
      do { try cache?.store(facts, named: name) } catch { result.cacheError = error }
    }
    result.facts = facts
    result.problem = facts.header.damage.map { Self.problem($0, in: source.path) }
    result.problem?.isPartlyRead = !facts.spellings.isEmpty
  }

  /// What can be made out of a damaged file is kept, so that other files' uses of it resolve.
  static func extract(_ bytes: [UInt8], kind: Source.Kind) -> FileFacts {
    var text = bytes.starts(with: [0xef, 0xbb, 0xbf]) ? Array(bytes.dropFirst(3)) : bytes
    // Clang takes any bytes in a comment, and so does the reader of Objective-C.
    let isForeign =
      text.prefix(1000).contains(0)
      || kind == .swift && String(bytes: text, encoding: .utf8) == nil
    if isForeign { text.removeAll { $0 == 0 || $0 >= 0x80 } }
    var facts =
      kind == .swift ? SwiftExtractor.facts(of: text) : ObjectiveCExtractor.facts(of: text)
    if isForeign { facts.header.damage = .encoding }
    return facts
  }

  private static func problem(_ damage: FileFacts.Damage, in path: String) -> FileProblem {
    let (line, reason): (Int32?, String) =
      switch damage {
      case .syntax(let line): (line, "it has a syntax error")
      case .encoding: (nil, "it is not UTF-8")
      case .nesting(let line): (line, "it nests too deeply")
      }
    return FileProblem(path: path, line: line.map(Int.init), reason: reason)
  }
}
