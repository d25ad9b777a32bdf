import MortalArchive
import Testing

let bothFormats = [Archive.Format.binary, .xml]

func roundTrip<Root>(_ root: Root, format: Archive.Format = .binary) throws -> Root {
  try Archive.decode(Root.self, from: Archive.encode(root, format: format))
}

/// Saves a value as one type and loads it as another, as a later version of a program would.
func reload<New>(_ old: some Any, as type: New.Type) throws -> New {
  try Archive.decode(type, from: Archive.encode(old))
}

/// Passes a model through an older version of its program, which may edit it.
func passThrough<Old, New>(_ new: New, as old: Old.Type, edit: (Old) throws -> Void = { _ in })
  throws -> New
{
  let loaded = try reload(new, as: old)
  try edit(loaded)
  return try reload(loaded, as: New.self)
}

func xmlText(of root: some Any) throws -> String {
  String(decoding: try Archive.encode(root, format: .xml), as: UTF8.self)
}

func failure(sourceLocation: SourceLocation = #_sourceLocation, _ body: () throws -> some Any)
  throws -> ArchiveError
{
  try #require(throws: ArchiveError.self, sourceLocation: sourceLocation) { _ = try body() }
}

func onSmallStack(_ body: @escaping @Sendable () throws -> Void) async throws {
  try await BigStackWorker(stackSize: 128 << 10).run { try body() }
}

/// An XML archive whose root is the first of `objects`, numbered from 1. `@N` is a reference.
func xmlArchive(_ objects: String...) -> Data {
  let text = """
    <plist><dict><key>$top</key><dict><key>root</key>@1</dict>
    <key>$objects</key><array><string>$null</string>\(objects.joined(separator: "\n"))</array>
    </dict></plist>
    """
  return Data(
    text.replacing(/@(\d+)/) { "<dict><key>CF$UID</key><integer>\($0.1)</integer></dict>" }.utf8)
}

func xmlObject(class number: Int, _ fields: KeyValuePairs<String, String> = [:]) -> String {
  "<dict><key>$class</key>@\(number)" + fields.map { "<key>\($0)</key>\($1)" }.joined() + "</dict>"
}

func xmlClass(_ name: String) -> String {
  "<dict><key>$classname</key><string>\(name)</string></dict>"
}

/// The seeds of a property test. Unoptimised code is slow, so it runs only the first `inDebug`.
///
/// `MORTAL_SEEDS` gives another count, for a long run.
func seeds(_ count: Int, inDebug: Int? = nil) -> Range<Int> {
  let usual = _isDebugAssertConfiguration() ? inDebug ?? count : count
  return 0..<(ProcessInfo.processInfo.environment["MORTAL_SEEDS"].flatMap(Int.init) ?? usual)
}
