; Installs for the current user only. windows.py defines VERSION, FILES, KILOBYTES, ICON and SETUP.
Unicode true
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma
SetCompressorDictSize 32 ; enough to see that the two programs are nearly the same

!include LogicLib.nsh
!include MUI2.nsh

!define TITLE "kNN Desktop"
!define PROGRAM "$INSTDIR\knn-desktop.exe"
!define CLASSES "Software\Classes"
!define PROJECT "kNNDesktop.Project"
!define TABLE "kNNDesktop.Table"
!define UNINSTALL "Software\Microsoft\Windows\CurrentVersion\Uninstall\kNNDesktop"

Name "${TITLE}"
OutFile "${SETUP}"
InstallDir "$LOCALAPPDATA\Programs\${TITLE}"
BrandingText "${TITLE} ${VERSION}"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_WELCOMEPAGE_TEXT "This installs ${TITLE} for you alone, and adds it to the Start menu."
!define MUI_FINISHPAGE_RUN "${PROGRAM}"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; A running program cannot be opened for writing. Taking its libraries away would crash it, with its
; unsaved work.
!macro WaitUntilClosed FILE
  ${DoWhile} ${FileExists} "${FILE}"
    ClearErrors
    FileOpen $0 "${FILE}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL "Close ${TITLE}, then choose Retry." /SD IDCANCEL IDCANCEL`
      SetErrorLevel 2
      Quit
    ${EndIf}
  ${Loop}
!macroend

!macro RemovePrograms
  !insertmacro WaitUntilClosed "${PROGRAM}"
  !insertmacro WaitUntilClosed "$INSTDIR\knn.exe"
  Delete "${PROGRAM}"
  Delete "$INSTDIR\knn.exe"
  RMDir /r "$INSTDIR\_internal"
!macroend

!macro AddType TYPE DESCRIPTION
  WriteRegStr HKCU "${CLASSES}\${TYPE}" "" "${DESCRIPTION}"
  WriteRegStr HKCU "${CLASSES}\${TYPE}\DefaultIcon" "" "${PROGRAM},0"
  WriteRegStr HKCU "${CLASSES}\${TYPE}\shell\open" "FriendlyAppName" "${TITLE}"
  WriteRegStr HKCU "${CLASSES}\${TYPE}\shell\open\command" "" '"${PROGRAM}" "%1"'
!macroend

!macro Disown SUFFIX
  ReadRegStr $0 HKCU "${CLASSES}\${SUFFIX}" ""
  ${If} $0 == "${PROJECT}"
    DeleteRegKey HKCU "${CLASSES}\${SUFFIX}"
  ${EndIf}
!macroend

; Tables get an entry in Open With, and keep their default program.
!macro Offer SUFFIX
  WriteRegStr HKCU "${CLASSES}\${SUFFIX}\OpenWithProgids" "${TABLE}" ""
!macroend

!macro Withdraw SUFFIX
  DeleteRegValue HKCU "${CLASSES}\${SUFFIX}\OpenWithProgids" "${TABLE}"
!macroend

!macro ForTables DO
  !insertmacro ${DO} ".csv"
  !insertmacro ${DO} ".tsv"
  !insertmacro ${DO} ".arff"
  !insertmacro ${DO} ".xlsx"
  !insertmacro ${DO} ".xls"
  !insertmacro ${DO} ".ods"
  !insertmacro ${DO} ".parquet"
  !insertmacro ${DO} ".feather"
  !insertmacro ${DO} ".sav"
  !insertmacro ${DO} ".dta"
  !insertmacro ${DO} ".sas7bdat"
!macroend

!macro TellExplorer
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)" ; SHCNE_ASSOCCHANGED
!macroend

Section
  !insertmacro RemovePrograms
  SetOutPath "$INSTDIR"
  File /r "${FILES}"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\${TITLE}.lnk" "${PROGRAM}"

  !insertmacro AddType "${PROJECT}" "${TITLE} project"
  !insertmacro AddType "${TABLE}" "Table"
  WriteRegStr HKCU "${CLASSES}\.knn" "" "${PROJECT}"
  WriteRegStr HKCU "${CLASSES}\.knnlesson" "" "${PROJECT}"
  !insertmacro ForTables Offer
  !insertmacro TellExplorer

  WriteRegStr HKCU "${UNINSTALL}" "DisplayName" "${TITLE}"
  WriteRegStr HKCU "${UNINSTALL}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL}" "DisplayIcon" "${PROGRAM}"
  WriteRegStr HKCU "${UNINSTALL}" "InstallLocation" "$INSTDIR"
  WriteRegStr HKCU "${UNINSTALL}" "UninstallString" '"$INSTDIR\uninstall.exe"'
  WriteRegDWORD HKCU "${UNINSTALL}" "EstimatedSize" ${KILOBYTES}
  WriteRegDWORD HKCU "${UNINSTALL}" "NoModify" 1
  WriteRegDWORD HKCU "${UNINSTALL}" "NoRepair" 1
SectionEnd

Section "Uninstall"
  !insertmacro RemovePrograms
  Delete "$INSTDIR\THIRD-PARTY-NOTICES.txt"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR" ; only if empty, in case the user saved something there
  Delete "$SMPROGRAMS\${TITLE}.lnk"

  !insertmacro Disown ".knn"
  !insertmacro Disown ".knnlesson"
  DeleteRegKey HKCU "${CLASSES}\${PROJECT}"
  DeleteRegKey HKCU "${CLASSES}\${TABLE}"
  !insertmacro ForTables Withdraw
  !insertmacro TellExplorer
  DeleteRegKey HKCU "${UNINSTALL}"
SectionEnd
