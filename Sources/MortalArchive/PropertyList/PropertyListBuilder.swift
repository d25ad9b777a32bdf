/// Makes a property list from the leaves up, storing a repeated string or small integer once.
struct PropertyListBuilder {
  typealias Index = PropertyList.Index

  private(set) var list = PropertyList()
  private var strings: [ExactString: Index] = [:]
  private var smallIntegers = [Index?](repeating: nil, count: 4096)
  private var references: [Index?] = []

  mutating func reserve(values: Int, members: Int) {
    list.values.reserveCapacity(values)
    list.members.reserveCapacity(members)
    strings.reserveCapacity(values / 8)
  }

  mutating func add(_ value: PropertyList.Value) -> Index {
    let next = Index(list.values.count)
    switch value {
    case .string(let text):
      let known = strings.value(for: ExactString(text), addingIfAbsent: next)
      if known != next { return known }
    case .integer(let number) where number >= 0 && number < smallIntegers.count:
      if let known = smallIntegers[Int(number)] { return known }
      smallIntegers[Int(number)] = next
    // A damaged file can name any number, which must not size the table.
    case .reference(let number) where number <= list.values.count + list.members.count + 1024:
      while references.count <= number { references.append(nil) }
      if let known = references[number] { return known }
      references[number] = next
    default: break
    }
    list.values.append(value)
    return next
  }

  /// Adds the members of a container that is itself added later, and returns their positions.
  mutating func add(members: [PropertyList.Value]) -> Range<Int> {
    let start = list.members.count
    for member in members { list.members.append(add(member)) }
    return start..<list.members.count
  }

  mutating func add(array elements: some Collection<Index>) -> Index {
    let start = list.members.count
    list.members += elements
    return add(.array(start..<list.members.count))
  }

  mutating func add(keys: some Collection<Index>, values: some Collection<Index>) -> Index {
    let start = list.members.count
    list.members += keys
    list.members += values
    return add(.dictionary(start..<list.members.count))
  }

  mutating func add(dictionary: KeyValuePairs<String, Index>) -> Index {
    let keys = dictionary.map { add(.string($0.key)) }
    return add(keys: keys, values: dictionary.map(\.value))
  }

  consuming func finish(root: Index) -> PropertyList {
    list.root = root
    return list
  }
}

/// A string that equals only the same bytes. `String` also equals its other Unicode spellings.
struct ExactString: Hashable {
  private let text: String

  init(_ text: String) { self.text = text }

  static func == (left: Self, right: Self) -> Bool {
    var left = left.text
    var right = right.text
    return left.withUTF8 { left in right.withUTF8 { left.elementsEqual($0) } }
  }

  func hash(into hasher: inout Hasher) {
    var text = text
    text.withUTF8 { hasher.combine(bytes: UnsafeRawBufferPointer($0)) }
  }
}

extension Dictionary {
  /// Hashes the key once, where a lookup and an assignment would hash it twice.
  mutating func value(for key: Key, addingIfAbsent value: Value) -> Value {
    func read(_ value: inout Value) -> Value { value }
    return read(&self[key, default: value])
  }
}
