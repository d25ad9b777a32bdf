import MortalSystem

/// Where the records that describe types keep their parts, on a 64-bit processor with no
/// Objective-C.
///
/// The names are those of Swift's `ABI/Metadata.h` and `RemoteInspection/Records.h`. The offsets
/// are the same from Swift 6.0 to 6.3.
enum MetadataLayout {
  // Any address may be junk, so counts and sizes are believed only up to these limits.

  /// Sums and products of a few such sizes cannot overflow.
  static let largestValue = 1 << 31
  static let mostFields = 1 << 17
  /// For the elements of a tuple or a pack, and for parameters.
  static let longestList = 1024
  static let largestContext = 4096

  /// `TargetContextDescriptor`, which begins with its flags.
  enum Descriptor {
    static let parent = 4
    /// An extension has the name of the extended type here.
    static let name = 8
    static let fields = 16
    static let structFieldCount = 20
    static let payloadCaseCount = 20
    static let payloadCaseMask = 0xff_ffff
    static let emptyCaseCount = 24

    /// `ContextDescriptorFlags`.
    enum Flag {
      static let kindMask: UInt32 = 0x1f
      static let isGeneric: UInt32 = 0x80
      static let protocolAllowsValues: UInt32 = 1 << 16
      static let specialProtocolMask: UInt32 = 0x3f << 18
      static let errorProtocol: UInt32 = 1 << 18
      static let hasResilientSuperclass: UInt32 = 1 << 29
    }

    /// Where each kind has its `GenericHeader`.
    static let genericsOfClass = 52
    static let genericsOfValue = 36
    static let genericsOfExtension = 12
    static let genericsOfOther = 8
  }

  /// The rest of a `TargetClassDescriptor`. Its sizes and offsets count words.
  enum ClassDescriptor {
    static let resilientBounds = 24
    static let positiveSize = 28
    static let immediateMemberCount = 32
    static let fieldCount = 36
    static let fieldOffsetVector = 40
    static let size = 44
  }

  /// `TargetGenericContextDescriptorHeader`. A byte for each parameter follows it, then the
  /// requirements, and then the packs.
  enum GenericHeader {
    static let requirementCount = 2
    static let flags = 6
    static let size = 8
    static let hasPacks = 1
    static let requirementSize = 12

    /// In a `GenericParamDescriptor`.
    static let hasArgument: UInt8 = 0x80
    static let parameterKindMask: UInt8 = 0x3f

    /// In the `GenericPackShapeHeader`, which a `GenericPackShapeDescriptor` for each pack follows.
    static let shapeCount = 2
    static let shapeOfFirstPack = 8
    static let packSize = 8
  }

  /// `FieldDescriptor`, and the `FieldRecord`s that follow it.
  enum Fields {
    static let recordSizeField = 10
    static let count = 12
    static let size = 16

    static let recordSize = 12
    static let type = 4
    static let name = 8
    static let isIndirect: UInt32 = 1
    static let isVariable: UInt32 = 2
  }

  /// `BuiltinTypeDescriptor`, which begins with its type.
  enum FixedLayout {
    static let section = "swift5_builtin"
    static let valueSize = 4
    static let alignment = 8
    static let extraInhabitantCount = 16
    static let size = 20
  }

  /// `MultiPayloadEnumDescriptor`, which begins with its type.
  enum PackedEnum {
    static let section = "swift5_mpenum"
    static let flags = 4
    static let usesSpareBits = 1
    /// How many units of four bytes follow the type.
    static let length = 6
    static let maskSize = 8
    static let maskOffset = 10
    static let mask = 12
  }

  /// `AssociatedTypeDescriptor`, which begins with its type. Each record is a name and then a type.
  enum AssociatedTypes {
    static let section = "swift5_assocty"
    static let count = 8
    static let size = 16
    static let recordSize = 8
    static let type = 4
  }

  /// The sections that are lists of relative pointers to descriptors.
  static let descriptorSections = [
    "swift5_type_metadata", "swift5_type_metadata_2", "swift5_protocols",
  ]

  /// The record of the program's entry point, whose flags say whether a type is marked `@main`.
  enum EntryPoint {
    static let section = "swift5_entry"
    static let flags = 4
    static let hasMainType: UInt32 = 1
  }

  /// `TargetValueWitnessTable`, whose address lies one word before a type's metadata.
  enum Witnesses {
    static let valueSize = 64
    static let flags = 80
    static let extraInhabitantCount = 84

    static let alignmentMask = 0xff
    static let isNotPlainData = 0x10000
    static let isNotInline = 0x20000
  }

  // Each metadata record begins with a word for its kind.

  /// `LastEnumeratedMetadataKind`.
  static let lastKind: UInt = 0x7ff

  /// `TargetClassMetadata`.
  enum Class {
    static let destructor = -16
    static let superclass = 8
    static let instanceSize = 24
    static let descriptor = 40
    static let firstMember = 56
  }

  /// `TargetValueMetadata`.
  enum Value {
    static let descriptor = 8
    static let genericArguments = 16
  }

  /// `TargetTupleTypeMetadata`.
  enum Tuple {
    static let count = 8
    static let labels = 16
    static let elements = 24
    static let elementSize = 16
  }

  /// `TargetFunctionTypeMetadata`.
  enum Function {
    static let flags = 8
    static let result = 16
    static let parameters = 24

    static let parameterCountMask: UInt = 0xffff
    static let conventionMask: UInt = 0xff << 16
    static let swiftConvention: UInt = 0
    static let blockConvention: UInt = 1 << 16
  }

  /// `TargetExistentialTypeMetadata`. A superclass, if it has one, comes before the protocols.
  enum Existential {
    static let flags = 8
    static let protocolCount = 12
    static let protocols = 16

    static let hasSuperclass: UInt32 = 1 << 30
    static let allowsValues: UInt32 = 1 << 31

    /// In a `TargetExtendedExistentialTypeShape`.
    static let typeOfShape = 4
  }

  /// Where a metatype has its instance type, and an extended existential its shape.
  static let innerType = 8

  /// `TargetHeapLocalVariableMetadata` and `TargetGenericBoxHeapMetadata`.
  enum Box {
    static let offsetOfContents = 8
    /// The `CaptureDescriptor` of a context, or the type in a generic box.
    static let description = 16
  }

  /// `CaptureDescriptor`. The types of the captures follow it, and then the sources of the generic
  /// parameters, each of which is a type and then a text.
  enum Captures {
    static let captureCount = 0
    static let sourceCount = 4
    static let bindingCount = 8
    static let size = 12
    static let captureSize = 4
    static let sourceSize = 8
    static let sourceText = 4
  }
}
