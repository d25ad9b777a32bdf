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

  let budget: WorkBudget

  init(budget: WorkBudget) { self.budget = budget }

  var root: Coded { self[0] }

  subscript(number: Int) -> Coded { Coded(archive: self, value: .object(number)) }
}

/// How much work a file may cause, which stops one that refers to the same values without end.
///
/// Once it is used up, archives seem empty, and ``check()`` refuses what was read from them.
final class WorkBudget {
  private var left: Int

  init(fileSize: Int) { left = (1 << 18) + 16 * fileSize }

  /// Returns whether the work may be done. A unit is one value looked at, or one byte copied.
  func spend(_ units: Int) -> Bool {
    if left >= 0 { left -= units }
    return left >= 0
  }

  func check() throws(NibError) {
    guard left < 0 else { return }
    throw NibError(.tooLarge, "the file repeats its values so often that it would fill memory")
  }
}

/// A value in an ``ObjectArchive``. Asking for what it does not have gives nothing, never a trap.
struct Coded {
  let archive: ObjectArchive
  let value: ObjectArchive.Value

  /// An object's position in the archive.
  var number: Int? { if case .object(let number) = value { number } else { nil } }
  var className: String { number.map { archive.entries[$0].className } ?? "" }
  var line: Int? { number.flatMap { archive.entries[$0].line } }
  var isNull: Bool { if case .null = value { true } else { false } }

  var fields: [(key: String, value: Coded)] { stored.map { ($0.key, coded($0.value)) } }

  subscript(key: String) -> Coded { coded(stored.first { $0.key == key }?.value ?? .null) }

  /// The members of an array or a set.
  var elements: [Coded] {
    stored.compactMap { $0.key.isEmpty || $0.key.hasPrefix("NS.object.") ? coded($0.value) : nil }
  }

  /// The members of a dictionary that have strings for keys.
  var entries: [(key: String, value: Coded)] {
    let members = elements
    return stride(from: 1, to: members.count, by: 2).compactMap { position in
      members[position - 1].string.map { ($0, members[position]) }
    }
  }

  var string: String? {
    switch className.hasSuffix("String") ? self["NS.bytes"].value : value {
    case .string(let text) where archive.budget.spend(text.utf8.count): text
    case .bytes(let bytes) where archive.budget.spend(bytes.count):
      String(decoding: bytes, as: UTF8.self)
    default: nil
    }
  }

  var bytes: ArraySlice<UInt8>? {
    if case .bytes(let bytes) = number == nil ? value : self["NS.bytes"].value {
      bytes
    } else {
      nil
    }
  }

  var bool: Bool? { if case .bool(let truth) = unboxed { truth } else { nil } }
  var double: Double? { if case .number(let number) = unboxed { number } else { nil } }
  var int: Int? { double.flatMap(Int.init(exactly:)) }

  private var unboxed: ObjectArchive.Value {
    className == "NSNumber" ? stored.first?.value ?? .null : value
  }

  private var stored: ArraySlice<ObjectArchive.Field> {
    guard let range = number.map({ archive.entries[$0].fields }),
      archive.budget.spend(range.count)
    else { return [] }
    return archive.fields[range]
  }

  private func coded(_ value: ObjectArchive.Value) -> Coded {
    Coded(archive: archive, value: value)
  }
}
