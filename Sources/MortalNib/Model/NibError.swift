/// A fault in a nib or in loading it. It is thrown, or else passed on as a warning.
///
/// It prints as `Main.xib:12: mismatched tags: </view> ends <label> of line 9`.
public struct NibError: Error, Equatable, CustomStringConvertible, LocalizedError {
  /// The kinds of fault. Later versions may add more.
  public struct Code: Hashable, Sendable, CustomStringConvertible {
    /// The system could not read the file.
    public static let fileSystem = Code(description: "fileSystem")
    /// The data is something other than an Interface Builder file.
    public static let notANib = Code(description: "notANib")
    /// The file is a nib in the typedstream format, which is not read.
    public static let typedStream = Code(description: "typedStream")
    /// The file is truncated, or its structure is broken.
    public static let damaged = Code(description: "damaged")
    /// A stated limit was passed.
    public static let tooLarge = Code(description: "tooLarge")
    /// A connection leads to an object that is not there.
    public static let missingObject = Code(description: "missingObject")
    /// A class has no setter and no variable for an outlet.
    public static let undefinedKey = Code(description: "undefinedKey")
    /// An outlet or an attribute cannot take the value that the file gives it.
    public static let mismatch = Code(description: "mismatch")
    /// An action was sent that nothing implements.
    public static let missingAction = Code(description: "missingAction")
    /// A reference that does not retain was used after its object had gone.
    public static let dangling = Code(description: "dangling")

    public let description: String
  }

  public let code: Code
  /// The cause, and often the cure.
  public let message: String
  public internal(set) var file: String?
  /// The line at fault in a text file.
  public internal(set) var line: Int?
  /// The byte at fault in a binary file.
  public internal(set) var offset: Int?

  init(_ code: Code, _ message: String, line: Int? = nil, offset: Int? = nil) {
    self.code = code
    self.message = message
    self.line = line
    self.offset = offset
  }

  public var description: String {
    let place: String? =
      switch (file, line) {
      case (let file?, let line?): "\(file):\(line)"
      case (nil, let line?): "line \(line)"
      case (_, nil): file
      }
    return [place, offset.map { "offset \($0)" }, message].compactMap { $0 }.joined(separator: ": ")
  }

  public var errorDescription: String? { description }

  /// The same fault in `file`, unless it already names one.
  func located(in file: String?, line: Int? = nil) -> NibError {
    var error = self
    error.file = self.file ?? file
    error.line = self.line ?? line
    return error
  }
}
