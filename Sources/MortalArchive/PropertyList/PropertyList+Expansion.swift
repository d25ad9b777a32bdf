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
        (measured[Int(index)], isOnPath[Int(index)]) = (total, false)
        guard total.depth <= Self.deepestNesting else { throw Self.nestsTooDeeply }
        continue
      }
      let member = members[position]
      if let part = self[member].memberRange.isEmpty ? size(ofLeaf: member) : measured[Int(member)]
      {
        path[top].rest.removeFirst()
        path[top].total.values += part.values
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
