import MortalArchive
import MortalSystem
import MortalXML

/// What one file holds, which is told from its bytes and never from its name.
enum NibContents {
  case nib(CompiledNib)
  case storyboardIndex(StoryboardIndex)

  init(_ bytes: [UInt8]) throws(NibError) {
    let allowance = Allowance(fileSize: bytes.count)
    if let reason = bytes.reasonForNoContents { throw NibError(.notANib, reason) }
    if bytes.mayOpen(with: "<"), let source = try Self.source(bytes, allowance: allowance) {
      self = .nib(CompiledNib(source))
      return
    }
    do {
      self = .nib(try Self.compiled(bytes, allowance: allowance, depth: 0))
    } catch {
      guard error.code == .notANib, let index = StoryboardIndex(bytes) else { throw error }
      self = .storyboardIndex(index)
    }
  }

  /// Whether `bytes` begin as the format that nibs had before Mac OS X 10.2, in either byte order.
  static func isTypedStream(_ bytes: [UInt8]) -> Bool {
    ["typedstream", "streamtyped"].contains { bytes.dropFirst(2).starts(with: $0.utf8) }
  }

  static func compiled(_ bytes: [UInt8], allowance: Allowance, depth: Int) throws(NibError)
    -> CompiledNib
  {
    if bytes.starts(with: NIBArchiveReader.signature) {
      return try CompiledNib(
        NIBArchiveReader.read(bytes, allowance: allowance), format: .nibArchive, depth: depth)
    }
    guard bytes.starts(with: "bplist".utf8) || bytes.mayOpen(with: "<") else {
      throw refusal(of: bytes)
    }
    let document: ArchiveDocument
    do {
      document = try ArchiveDocument(bytes: bytes)
    } catch {
      let codes: [ArchiveError.Code: NibError.Code] = [
        .notAnArchive: .notANib, .tooLarge: .tooLarge,
      ]
      throw NibError(codes[error.code] ?? .damaged, error.description)
    }
    return try CompiledNib(
      KeyedNibReader.read(document, allowance: allowance),
      format: document.format == .xml ? .keyedXML : .keyedBinary, depth: depth)
  }

  /// Reads a xib or a storyboard. Returns `nil` for a property list.
  private static func source(_ bytes: [UInt8], allowance: Allowance) throws(NibError) -> Nib? {
    do {
      var xml = try XMLReader(bytes)
      guard case .start(let root) = try xml.step(), root.name != "plist" else { return nil }
      switch root.name {
      case "document": return try DocumentReader.read(xml, root: root)
      case "archive":
        let type = xml.attribute("type", of: root) ?? ""
        return try EditorGraph.nib(
          from: XibArchiveReader.read(xml, allowance: allowance), type: type)
      default:
        throw NibError(
          .notANib, "this is not a xib or a storyboard: its root is <\(root.name)>", line: root.line
        )
      }
    } catch let error as XMLError {
      throw NibError(.damaged, error.message, line: error.line)
    } catch {
      throw error as? NibError ?? NibError(.damaged, "\(error)")
    }
  }

  private static func refusal(of bytes: [UInt8]) -> NibError {
    if isTypedStream(bytes) {
      let cure = "open it in Xcode 3 or 4 and save it as a xib or a keyed nib"
      return NibError(.typedStream, "this nib is a typedstream, which is not read; \(cure)")
    }
    if NIBArchiveReader.signature.starts(with: bytes) || "bplist".utf8.starts(with: bytes) {
      return NibError(.damaged, "the file is truncated", offset: bytes.count)
    }
    return NibError(
      .notANib,
      "this is not a xib, a storyboard or a nib: it is not XML, a NIBArchive or a keyed archive")
  }
}
