/// A keyed archive as a graph of plain values, which needs none of the classes that wrote it.
///
///     let document = try ArchiveDocument(contentsOf: url)
///     print(document.root?["teams"]?[0]?["name"]?.string ?? "no team")
///
/// The whole structure is checked on opening, so nothing fails afterwards.
public struct ArchiveDocument: Sendable {
  public let format: Archive.Format

  let table: ObjectTable

  public init(data: Data) throws(ArchiveError) { try self.init(bytes: Array(data)) }

  package init(bytes: [UInt8]) throws(ArchiveError) {
    let (list, format) = try PropertyList.read(bytes)
    self.format = format
    table = try ObjectTable(list, fileSize: bytes.count)
  }

  /// The values that the archive starts from, sorted by key. Most archives have one, `root`.
  public var top: [(key: String, value: ArchivedValue)] { table.top }

  /// The value under the key `root`, or else the only value in ``top``.
  public var root: ArchivedValue? { table.root }

  /// The length of the archive's table of objects, which also lists strings, numbers and classes.
  public var objectCount: Int { table.objects.count }

  /// The names of the classes that the archive uses, sorted.
  public var classNames: [String] { table.classNames }

  /// The most bytes that any rendering of the archive may take.
  package var largestRendering: Int { table.largestRendering }

  /// The same archive in either form, with every object under the same number.
  public func data(as format: Archive.Format) throws(ArchiveError) -> Data {
    if format == .xml, try table.list.expansion().bytes > Double(largestRendering) {
      throw .repeatsTooMuch
    }
    return Data(try StringRewriter.list(of: table, for: format).bytes(as: format))
  }
}
