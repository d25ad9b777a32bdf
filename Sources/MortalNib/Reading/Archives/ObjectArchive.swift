/// Encoded objects in flat tables: what `NIBArchive`, keyed nibs and old xibs all come down to.
///
/// A collection's members are fields with an empty key, and a dictionary's alternate key and value.
final class ObjectArchive {
  enum Value {
    case null
    case bool(Bool)
    case number(Double)
    case string(String)
    case bytes(ArraySlice<UInt8>)
    /// A position in `entries`.
    case object(Int)
  }

  struct Field {
    let key: String
    let value: Value
  }

  struct Entry {
    /// Empty for an object that is referred to and never defined.
    var className = ""
    /// Positions in `fields`, which entries may share.
    var fields = 0..<0
    var line: Int?
  }

  /// The root is first.
  var entries: [Entry] = []
  var fields: [Field] = []

  let allowance: Allowance

  init(allowance: Allowance) { self.allowance = allowance }

  var root: Coded { self[0] }

  subscript(number: Int) -> Coded { Coded(archive: self, value: .object(number)) }
}

/// How much work a file may cause, which stops one that refers to the same values without end.
///
/// Once it is used up, archives seem empty, and ``check()`` refuses what was read from them.
final class Allowance {
  private var left: Int

  init(fileSize: Int) { left = 1 << 18 + 16 * fileSize }

  /// Returns whether the work may be done. A unit is one value looked at, or one byte copied.
  func spend(_ units: Int) -> Bool {
    left -= left < 0 ? 0 : units
    return left >= 0
  }

  func check() throws(NibError) {
    guard left < 0 else { return }
    throw NibError(.tooLarge, "the file repeats its values so often that it would fill memory")
  }
}
