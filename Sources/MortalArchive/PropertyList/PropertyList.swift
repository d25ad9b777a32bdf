import MortalSystem

/// A property list as a flat table, so that no use of it recurses, not even its release.
///
/// `PropertyListSerialization` will not do: it recurses, and hides the references of an archive.
struct PropertyList: Sendable {
  /// A position in `values`.
  typealias Index = UInt32

  enum Value: Sendable {
    case null
    case bool(Bool)
    case integer(Int64)
    /// An integer above `Int64.max`.
    case unsigned(UInt64)
    case real(Double)
    /// Seconds since the start of 2001.
    case date(Double)
    case string(String)
    case data(Data)
    /// A position in an archive's `$objects`.
    case reference(Int)
    /// Positions in `members`.
    case array(Range<Int>)
    /// Positions in `members`: all the keys, and then all the values.
    case dictionary(Range<Int>)
  }

  /// How deeply arrays and dictionaries may nest. An archive's objects all lie four deep.
  static let deepestNesting = 200

  var values: [Value] = []
  var members: [Index] = []
  var root: Index = 0

  subscript(index: Index) -> Value { values[Int(index)] }

  static func read(_ bytes: [UInt8]) throws(ArchiveError) -> (
    list: PropertyList, format: Archive.Format
  ) {
    guard bytes.count < Int32.max else { throw ArchiveError(.tooLarge, "the file is over 2 GB") }
    if bytes.starts(with: "bplist".utf8) { return (try BinaryPlistReader.read(bytes), .binary) }
    if let reason = bytes.reasonForNoContents { throw ArchiveError(.notAnArchive, reason) }
    guard bytes.mayOpen(with: "<") else {
      if "bplist".utf8.starts(with: bytes) { throw ArchiveError(.damaged, "the file is truncated") }
      throw ArchiveError(
        .notAnArchive,
        "this is not a keyed archive: it is neither a binary nor an XML property list")
    }
    return (try XMLPlistReader.read(bytes), .xml)
  }

  func bytes(as format: Archive.Format) throws(ArchiveError) -> [UInt8] {
    let bytes =
      format == .xml ? try XMLPlistWriter.bytes(of: self) : BinaryPlistWriter.bytes(of: self)
    guard bytes.count < Int32.max else {
      throw ArchiveError(.tooLarge, "the archive would be over 2 GB")
    }
    return bytes
  }

  /// The keys and values of the dictionary whose members are `range`.
  func entries(_ range: Range<Int>) -> some RandomAccessCollection<(key: String, value: Index)> {
    let count = range.count / 2
    return range.prefix(count).lazy.map { (string(at: members[$0]) ?? "", members[$0 + count]) }
  }

  func value(for key: String, in dictionary: Index) -> Index? {
    guard case .dictionary(let range) = self[dictionary] else { return nil }
    let count = range.count / 2
    for position in range.prefix(count) where string(at: members[position]) == key {
      return members[position + count]
    }
    return nil
  }

  func string(at index: Index) -> String? {
    if case .string(let text) = self[index] { text } else { nil }
  }
}

extension PropertyList.Value {
  init(_ number: UInt64) { self = Int64(exactly: number).map(Self.integer) ?? .unsigned(number) }

  /// The positions of an array's or a dictionary's members.
  var memberRange: Range<Int> {
    switch self {
    case .array(let range), .dictionary(let range): range
    default: 0..<0
    }
  }
}

extension PropertyList {
  /// How large the list is once every shared value is written out at each place that uses it.
  struct Expansion {
    var values = 1.0
    var bytes = 0.0
    var depth = 0
  }

  /// Measures the list, and refuses one that contains itself or nests too deeply.
  ///
  /// Only the binary form can share a container, which is how a tiny file could stand for a huge one.
  func expansion() throws(ArchiveError) -> Expansion {
    var measured = [Expansion?](repeating: nil, count: values.count)
    var path = [(index: root, rest: self[root].memberRange, total: Expansion())]
    var isOnPath = [Bool](repeating: false, count: values.count)
    while let top = path.indices.last {
      guard let position = path[top].rest.first else {
        let (index, _, total) = path.removeLast()
        measured[Int(index)] = total
        isOnPath[Int(index)] = false
        guard total.depth <= Self.deepestNesting else { throw Self.nestsTooDeeply }
        continue
      }
      let member = members[position]
      if let part = self[member].memberRange.isEmpty ? size(ofLeaf: member) : measured[Int(member)]
      {
        path[top].rest.removeFirst()
        path[top].total.values += part.values
        // Tags and indentation take about 20 bytes for each value.
        path[top].total.bytes += part.bytes + 20
        path[top].total.depth = max(path[top].total.depth, part.depth + 1)
      } else if isOnPath[Int(member)] {
        throw ArchiveError(.damaged, "value \(member) of the property list contains itself")
      } else {
        isOnPath[Int(member)] = true
        path.append((member, self[member].memberRange, Expansion()))
      }
    }
    return measured[Int(root)] ?? Expansion()
  }

  static var nestsTooDeeply: ArchiveError {
    ArchiveError(.tooLarge, "the property list nests more than \(deepestNesting) deep")
  }

  private func size(ofLeaf index: Index) -> Expansion {
    switch self[index] {
    case .string(let text): Expansion(bytes: Double(text.utf8.count))
    case .data(let data): Expansion(bytes: Double(data.count))
    default: Expansion()
    }
  }
}

/// A property list that is not an archive, for those who need a few strings from its top.
package struct PlainPropertyList {
  private let list: PropertyList

  package init(bytes: [UInt8]) throws(ArchiveError) { list = try PropertyList.read(bytes).list }

  /// The string under a key of the root dictionary.
  package func string(for key: String) -> String? {
    list.value(for: key, in: list.root).flatMap(list.string)
  }

  /// The strings in the dictionary under a key of the root dictionary.
  package func strings(for key: String) -> [(key: String, value: String)]? {
    guard let index = list.value(for: key, in: list.root), case .dictionary(let range) = list[index]
    else { return nil }
    return list.entries(range).compactMap { key, value in list.string(at: value).map { (key, $0) } }
  }
}
