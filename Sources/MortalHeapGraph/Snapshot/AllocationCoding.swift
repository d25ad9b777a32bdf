import MortalGraph
import MortalImage
import MortalReport

// The part of a snapshot that says where its blocks were allocated.

extension ByteWriter {
  mutating func write(_ call: Call) {
    write(call.function)
    write(call.module)
    write(optional: call.location) { writer, location in
      writer.write(location.file)
      writer.write(location.line)
    }
    write(call.author, among: SnapshotFormat.authors)
    write(call.kind, among: SnapshotFormat.calls)
    write(optionalText: call.test)
  }

  mutating func write(_ records: AllocationRecords, sites: [CodeSite: Int]) {
    write(list: records.stacks.dropFirst()) { writer, stack in
      writer.write(list: stack.sites) { $0.write(sites[$1] ?? 0) }
      writer.write(optional: stack.origin) { $0.write($1) }
      writer.write(optionalText: stack.test)
    }
    write(list: records.stackOfNode) { $0.write($1) }
    write(list: records.samples.sorted { $0.key < $1.key }) { writer, sample in
      writer.write(sample.key)
      writer.write(sample.value.stack)
      writer.write(sample.value.weight ?? 0)
    }
  }
}

extension ByteReader {
  mutating func call() throws(SnapshotError) -> Call {
    try Call(
      function: text(), module: text(),
      location: flag() ? SourceLocation(file: text(), line: number()) : nil,
      author: choice(among: SnapshotFormat.authors), kind: choice(among: SnapshotFormat.calls),
      test: optionalText())
  }

  mutating func allocations(nodeCount: Int, siteCount: Int) throws(SnapshotError)
    -> AllocationRecords
  {
    var records = AllocationRecords()
    for _ in 0..<(try count()) {
      let sites = try (0..<count()).map { _ throws(SnapshotError) in
        CodeSite(resuming: Address(try number(below: siteCount)))
      }
      let origin = try flag() ? number(below: records.stacks.count) : nil
      records.stacks.append(.init(sites: sites, origin: origin, test: try optionalText()))
    }
    let stackCount = records.stacks.count
    records.stackOfNode = try (0..<count()).map { _ throws(SnapshotError) in
      try smallNumber(below: stackCount)
    }
    guard records.stackOfNode.count <= nodeCount else { throw .damaged }
    for _ in 0..<(try count()) {
      let node = try smallNumber(below: nodeCount)
      records.samples[node] = try .init(
        stack: number(below: stackCount), weight: number(below: 1 << 42))
    }
    return records
  }
}
