"""What users have stored with a release."""

# Made by the first release. It must open, just as it is, in every later one.
VERSION_1 = (
    "1.eNo9UctuwkAM_JXK5wglKeGQW1v6-IMeqgqZxIQVmwR2HQJF_HvHgVbRKNqZscfrvVAdeHRdQ-WFTlR-ZbM0yYE5"
    "UNz_6SzLi--Eznf98Y7i32eqcmhEIzyoSLLpy8F7Xos3mp4ooWfgBVgCr8Ab8A58EKwdtzI5T2RpCVWeYzTl6GS0EX"
    "0_WsA0VAp-65otiAWIxURw3EulVGLOa0KxYi81lRoGwYnbvRdrY0FU0mcfdlI_yOkmwOF-wGdpill6F2XqA1qsiTXs"
    "g2tch1KY98EdWeHZsI9oL7XTvzDLFlUsNlreYZBg28tnBTY3LXPNZ7vrbbLWReWdncnLRlf9oAjYUTmHJhpcBaXlbs"
    "uq3EEaBRe3ZVNtpV0lq3gYOCAfL-GmTp3gHJWu119W-47E"
)
